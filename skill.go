// Package loopguard holds the skill, so that the binary can install it without the source tree.
package loopguard

import _ "embed" // for the files below

// The skill's two files.
var (
	//go:embed skills/multi-agent-mux-loop/SKILL.md
	SkillText string
	//go:embed skills/multi-agent-mux-loop/scripts/run_loop.sh
	SkillScript string
)
