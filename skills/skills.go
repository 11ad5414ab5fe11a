// Package skills holds the skill, so that the binary can install it without the source tree.
package skills

import _ "embed" // for the files below

// The skill's two files.
var (
	//go:embed multi-agent-mux-loop/SKILL.md
	Text string
	//go:embed multi-agent-mux-loop/scripts/run_loop.sh
	Script string
)
