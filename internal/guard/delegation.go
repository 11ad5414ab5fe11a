package guard

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopguard/internal/call"
	"loopguard/internal/ui"
	"loopguard/internal/workspace"
)

// Delegation denies writes in a loop's workspace to all but that loop's worker.
func Delegation(effects *call.Effects, facts Facts) call.Verdict {
	for _, write := range effects.Writes {
		if write.Later || write.Remote {
			continue
		}
		target := facts.Resolve(write)
		targets := []string{target}
		if write.Tree {
			targets = append(targets, slices.DeleteFunc(slices.Clone(facts.Caller().Roots), func(root string) bool { return !reaches(target, root) })...)
		}
		for _, target := range targets {
			if v := judgeWrite(target, write.By, facts); v.Decision != call.Pass {
				return v
			}
		}
	}
	return call.Verdict{}
}

func judgeWrite(target string, by *call.Command, facts Facts) call.Verdict {
	loop, governed := facts.LoopOver(target)
	if !governed {
		return call.Verdict{}
	}
	caller := facts.Caller()
	name, _ := workspace.Relative(loop.Root, target)
	isWorker := caller.Role == call.Worker && loop.Run != "" && caller.Run == loop.Run
	if isWorker || hostOwns(caller, target, name) || anyCovers(facts.Config(loop.Root).Delegation.Allow, name) {
		return call.Verdict{}
	}
	v := delegationDenial(loop, caller, name)
	if v.What = call.Show(name); givenToRunLoop(by) {
		v.Reason += " This write is in a command that you gave to run_loop.sh (--verify, an agent, or after --), which counts as your own." +
			" Leave --verify out to have it detected, or name one of the project's own scripts or make targets."
	}
	return v
}

func givenToRunLoop(by *call.Command) bool {
	return by != nil && (strings.HasPrefix(by.Words[0], "run_loop") || givenToRunLoop(by.By))
}

func hostOwns(caller Caller, target, name string) bool {
	inHome, underHome := workspace.Relative(caller.Home, target)
	return slices.ContainsFunc(caller.OwnDirs, func(dir string) bool {
		if filepath.IsAbs(dir) {
			return workspace.Contains(dir, target)
		}
		if glob, fromHome := strings.CutPrefix(dir, "~/"); fromHome {
			return underHome && covers(glob, inHome)
		}
		return covers(dir, name)
	})
}

func anyCovers(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return covers(glob, name) })
}

// covers reports whether glob matches name or a folder that holds it.
func covers(glob, name string) bool {
	glob = strings.TrimPrefix(path.Clean(glob), "/")
	return doublestar.MatchUnvalidated(glob, name) ||
		!strings.HasSuffix(glob, "*") && doublestar.MatchUnvalidated(glob+"/**", name)
}

func delegationDenial(loop Loop, caller Caller, name string) call.Verdict {
	what := ui.Clip(name, 300)
	if name == "." {
		what = "files in " + loop.Root
	}
	switch {
	case !loop.Running:
		return deny("delegation.invoked", fmt.Sprintf(
			`the user invoked /%s, so the loop's worker changes %s, not you. `+
				`Start the loop with run_loop.sh --task "..." (the skill's script, the same as run_loop). `+
				`A new message from the user lifts this.`, call.Skill, what))
	case caller.Run != "" && caller.Run == loop.Run:
		return deny("delegation.role", fmt.Sprintf(
			`only the worker of this loop (run_loop.sh) may change %s, and your role is %q. `+
				`Say in your answer what should change.`, what, caller.Role))
	}
	return deny("delegation.live-loop", fmt.Sprintf(
		`a loop is live in this workspace, and only its worker may change %s. `+
			`Follow it with run_loop.sh wait, and pass on what you want changed with run_loop.sh say "...". `+
			`You can still read, test, and write outside the workspace.`, what))
}
