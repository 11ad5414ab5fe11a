package ui

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// commit is set by the Makefile, through the linker.
var commit string

func version(_ []string, asJSON bool) error {
	v := struct {
		Commit   string `json:"commit"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{cmp.Or(commit, revision(), "unknown"), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if asJSON {
		return JSON(v)
	}
	fmt.Printf("loopguard %s (%s, %s)\n", v.Commit, v.Go, v.Platform)
	return nil
}

// revision is the commit that a plain "go build" records.
func revision() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return ""
}
