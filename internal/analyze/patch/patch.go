// Package patch reads the patch format that agents' apply_patch tools take.
package patch

import (
	"strings"

	"loopguard/internal/call"
)

// Writes lists what a patch does to each file, with the paths as the patch gives them.
func Writes(text string) []call.Write {
	var writes []call.Write
	add := func(op call.Op, name string) {
		if name := strings.TrimSpace(name); name != "" {
			writes = append(writes, call.Write{Op: op, Path: name})
		}
	}
	for line := range strings.Lines(text) {
		header, name, _ := strings.Cut(line, ":")
		switch header {
		case "*** Add File":
			// Adding a file overwrites any file that already has the name.
			add(call.Replace, name)
		case "*** Update File":
			add(call.Modify, name)
		case "*** Delete File":
			add(call.Remove, name)
		case "*** Move to":
			// This header comes right after the "Update File" header of the file that moves.
			if len(writes) > 0 {
				writes[len(writes)-1].Op = call.Move
			}
			add(call.Replace, name)
		case "*** Move File":
			source, target, _ := strings.Cut(name, " -> ")
			add(call.Move, source)
			add(call.Replace, target)
		}
	}
	return writes
}

// Paths lists the files that a patch changes.
func Paths(text string) []string {
	var paths []string
	for _, w := range Writes(text) {
		paths = append(paths, w.Path)
	}
	return paths
}
