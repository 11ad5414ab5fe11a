// Package patch reads the patch format that agents' apply_patch tools take.
package patch

import "strings"

var headers = []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:", "*** Move File:"}

// Paths lists the files that a patch changes.
func Paths(text string) []string {
	var paths []string
	for line := range strings.Lines(text) {
		for _, header := range headers {
			rest, ok := strings.CutPrefix(line, header)
			if !ok {
				continue
			}
			names := []string{rest}
			if header == "*** Move File:" {
				names = strings.SplitN(rest, " -> ", 2)
			}
			for _, name := range names {
				if name = strings.TrimSpace(name); name != "" {
					paths = append(paths, name)
				}
			}
		}
	}
	return paths
}
