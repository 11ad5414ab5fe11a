// Package setup checks the files through which hosts run the hook.
package setup

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/store"
)

// Validation is what is wrong with one file.
type Validation struct {
	File     string   `json:"file"`
	Problems []string `json:"problems"`
}

type group struct {
	Matcher string
	Hooks   []struct{ Command string }
}

// Validate checks a config file, or a hooks.json in Antigravity's format.
func Validate(file string) Validation {
	v := Validation{File: file, Problems: []string{}}
	data, err := store.ReadFile(file, 1<<20)
	if err == nil && filepath.Ext(file) == ".toml" {
		for _, problem := range config.Check(file) {
			v.Problems = append(v.Problems, problem.String())
		}
		return v
	}
	var hooks map[string]struct{ PreToolUse []group }
	if err == nil {
		err = json.Unmarshal(data, &hooks)
	}
	if err != nil {
		v.Problems = append(v.Problems, file+": "+err.Error())
		return v
	}
	var groups []group
	for _, hook := range hooks {
		groups = append(groups, hook.PreToolUse...)
	}
	for _, tool := range host.Named("antigravity").Tools.Required() {
		if !slices.ContainsFunc(groups, func(g group) bool { return g.guards(tool) }) {
			v.Problems = append(v.Problems, fmt.Sprintf("%s: no matcher sends the tool %s to loopguard", file, tool))
		}
	}
	return v
}

func (g group) guards(tool string) bool {
	matched, _ := regexp.MatchString("^(?:"+g.Matcher+")$", tool)
	return (matched || g.Matcher == "" || g.Matcher == "*") &&
		slices.ContainsFunc(g.Hooks, func(h struct{ Command string }) bool { return strings.Contains(h.Command, "loopguard") })
}
