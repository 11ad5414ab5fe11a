package ui

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// commit is set by the Makefile, through the linker.
var commit string

// build identifies this binary.
type build struct {
	Commit   string `json:"commit"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// currentBuild describes this binary. The Makefile's commit outranks Go's own record, which a build may lack.
func currentBuild() build {
	return build{cmp.Or(commit, revision(), "unknown"), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
}

func (b build) String() string { return fmt.Sprintf("%s (%s, %s)", b.Commit, b.Go, b.Platform) }

func printVersion(_ []string, asJSON bool) error {
	if asJSON {
		return JSON(currentBuild())
	}
	fmt.Println("loopguard", currentBuild())
	return nil
}

// revision returns the commit that a plain "go build" records, or "".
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
