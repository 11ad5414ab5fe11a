package guard

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/hook/advice"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// delegation denies writes in a loop's workspace to all but that loop's worker.
func delegation(writes []call.Write, role call.Role, place Place, loops Loops, settings Settings) call.Verdict {
	for _, write := range writes {
		if write.Later || write.Remote || write.AfterFailedCd {
			continue
		}
		for _, target := range targetsOf(write, place) {
			loop, governed := loops.Governing(target)
			if !governed {
				continue
			}
			if name, _ := workspace.Relative(loop.Root, target); isProtected(write, name, loop) {
				return protectedDenial(name, role)
			}
			if !mayWrite(target, loop, place.Caller(), settings) {
				return delegationDenial(target, write.By, loop, place.Caller())
			}
		}
	}
	return call.Verdict{}
}

// delegationOfScripts is delegation for what package scripts write. Building and testing must pass, so only a write
// to a source counts. A script that is given to run_loop is the check that the loop was asked to run.
func delegationOfScripts(writes []call.Write, f Facts) call.Verdict {
	for i, write := range writes {
		v := delegation(writes[i:i+1], f.Role, f.Place, f.Loops, f.Settings)
		if v.Decision != call.Pass && !givenToRunLoop(write.By) && f.Stakes.IsSource(f.Place.Resolve(write)) {
			return v
		}
	}
	return call.Verdict{}
}

// targetsOf lists the file that a write changes and, for a write to a whole tree, each workspace inside that tree.
func targetsOf(write call.Write, place Place) []string {
	targets := []string{place.Resolve(write)}
	if !write.Tree {
		return targets
	}
	for _, root := range place.Caller().Roots {
		if reaches(targets[0], root) {
			targets = append(targets, root)
		}
	}
	return targets
}

// isProtected reports whether a write changes a file that the run protects. A protected file that an earlier round
// has changed is exempt, so that the worker can put it back.
func isProtected(w call.Write, name string, loop Loop) bool {
	if slices.ContainsFunc(loop.Mend, func(file string) bool { return workspace.Contains(name, file) }) {
		return false
	}
	changesWholeTree := w.Tree && w.Op != call.Metadata && !w.Some
	return config.Protects(loop.Protect, name) || changesWholeTree && config.ProtectsBelow(loop.Protect, name)
}

func protectedDenial(name string, role call.Role) call.Verdict {
	v := deny("delegation.protected", "the user has protected "+text.Clip(name, 300)+" for this run (run_loop.sh "+
		"--protect), and a round that changes it fails. "+
		advice.For(role, "Do the task without changing it, or say why that cannot be done."))
	v.File = call.Show(name)
	return v
}

// mayWrite reports whether the caller may write target while the loop governs it. The loop's worker may, and anyone may
// write the host's own folders and the files that the config allows.
func mayWrite(target string, loop Loop, caller Caller, settings Settings) bool {
	name, _ := workspace.Relative(loop.Root, target)
	isWorker := caller.Role == call.Worker && loop.Run != "" && caller.Run == loop.Run
	if isWorker || hostOwns(caller, target, name) {
		return true
	}
	return settings.ConfigOf(loop.Root).Delegation.Allows(name)
}

// givenToRunLoop reports whether a command is run_loop, or is run by it, as a --verify command is.
func givenToRunLoop(by *call.Command) bool {
	return by != nil && (strings.HasPrefix(by.Words[0], "run_loop") || givenToRunLoop(by.By))
}

// hostOwns reports whether target is in one of the host's plan or memory folders. name is the same file, relative to
// its workspace.
func hostOwns(caller Caller, target, name string) bool {
	inHome, underHome := workspace.Relative(caller.Home, target)
	return slices.ContainsFunc(caller.OwnDirs, func(dir string) bool {
		if filepath.IsAbs(dir) {
			return workspace.Contains(dir, target)
		}
		if glob, fromHome := strings.CutPrefix(dir, "~/"); fromHome {
			return underHome && config.Covers(glob, inHome)
		}
		return config.Covers(dir, name)
	})
}

// delegationDenial words the denial for the state of the loop, since each state leaves the agent a different way
// forward.
func delegationDenial(target string, by *call.Command, loop Loop, caller Caller) call.Verdict {
	name, _ := workspace.Relative(loop.Root, target)
	what := text.Clip(name, 300)
	if name == "." {
		what = "files in " + loop.Root
	}
	var v call.Verdict
	switch {
	case caller.Role != "" && caller.Run != loop.Run:
		v = deny("delegation.live-loop", fmt.Sprintf(
			`another loop (run_loop.sh) is live in that workspace, and only its worker may change %s. %s`,
			what, advice.InLoop(caller.Role)))
	case loop.Backlog:
		v = deny("delegation.invoked", fmt.Sprintf(
			`the tasks that you handed over are still running, and their workers change %s, not you. `+
				`Follow them with run_loop.sh wait, and pass on what you want changed with run_loop.sh say "..." `+
				`(on PATH: run_loop wait, run_loop say).`, what))
	case !loop.Running:
		v = deny("delegation.invoked", fmt.Sprintf(
			`the user invoked /%s, so the loop's worker changes %s, not you. `+
				`Start the loop with run_loop.sh --task "..." (the skill's script; on PATH: run_loop --task). `+
				`A new message from the user lifts this.`, call.Skill, what))
	case caller.Run != "" && caller.Run == loop.Run:
		v = deny("delegation.role", fmt.Sprintf(
			`only the worker of this loop (run_loop.sh) may change %s, and your role is %q. `+
				`Say in your answer what should change.`, what, caller.Role))
	default:
		v = deny("delegation.live-loop", fmt.Sprintf(
			`a loop is live in this workspace, and only its worker may change %s. `+
				`Follow it with run_loop.sh wait, and pass on what you want changed with run_loop.sh say "..." `+
				`(on PATH: run_loop wait, run_loop say). `+
				`You can still read, test, and write outside the workspace.`, what))
	}
	v.File = call.Show(name)
	if givenToRunLoop(by) {
		v.Reason += " This write is in a command that you gave to run_loop.sh (--verify, an agent, or after --)," +
			" which counts as your own. A --verify may install packages; else leave it out to have it detected," +
			" or name one of the project's own scripts or make targets."
	}
	return v
}
