package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/host/agent"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// start begins a run, or resumes one.
func start(g *given) error {
	dir, root, err := here()
	if err != nil {
		return err
	}
	var req loop.Request
	var earlier *journal.Run
	if g.resume {
		earlier, err = resumable(g.resumeID)
		if err != nil {
			return err
		}
		root, req.Resume, req.Options = earlier.Root, earlier.ID, withoutNone(g.over(earlier.Options))
		if earlier.Status == journal.Done && !g.asksForMoreProof() {
			return conclude(earlier, 0, g.json)
		}
	} else {
		root = rootOfRun(dir, root)
	}
	req.Root = store.Name(root)
	c := ui.Config(program, root)
	if !g.resume {
		req.Options, err = g.forNewRun(&c, dir, root)
	}
	if err == nil {
		err = g.place(&req.Options, dir, root)
	}
	if err != nil {
		return err
	}
	if err := checkSurroundings(req.Options, &c, g.detach); err != nil {
		return err
	}
	if g.detach {
		return refused(earlier, g.json, detach(req, g.json))
	}
	display := newDisplay(g.json)
	ended, err := loop.Run(req, loop.Surroundings{
		Config: &c, Watcher: display, Pending: openRequests, AtATerminal: ui.IsTerminal(os.Stdin),
	})
	display.close()
	if ended.Run == nil {
		return refused(earlier, g.json, withExitCode(err))
	}
	ui.Report(program, err)
	return conclude(ended.Run, exitOf(ended), g.json)
}

// refused gives a program that asked for JSON the run that the restart breaker has kept from going on.
func refused(r *journal.Run, asJSON bool, err error) error {
	if e, ok := errors.AsType[*ui.Error](err); ok && e.Code == ui.ExitBreaker && asJSON {
		r.Reason, r.Hint = e.Error(), e.Hint
		return errors.Join(err, ui.JSON(r.Result()))
	}
	return err
}

func resumable(id string) (*journal.Run, error) {
	r, err := find(id)
	switch {
	case err != nil:
		return nil, err
	case r.Status == journal.Running:
		err = fmt.Errorf("another loop is live in this workspace: run %s", r.ID)
		return nil, &ui.Error{Code: ui.ExitBusy, Err: err, Hint: "run_loop wait follows it"}
	case r.Options.Command != nil:
		err = fmt.Errorf("run %s wrapped another loop runner, so it has no steps to resume", r.ID)
		return nil, ui.Usage(err, "start that command again")
	}
	return r, nil
}

// checkSurroundings refuses a run that cannot work here, and warns of a limit that will not hold.
func checkSurroundings(o journal.Options, c *config.Config, detached bool) error {
	team, err := loop.Agents(o, c)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("git"); err != nil {
		return ui.Usage(errors.New("git is not on PATH, and run_loop takes its snapshots with it"), "install git")
	}
	needsNetwork := slices.ContainsFunc(slices.Collect(maps.Values(team)), agent.Agent.IsBuiltin)
	if err := checkSandbox(detached, needsNetwork); err != nil {
		return err
	}
	for _, spec := range slices.Sorted(maps.Keys(team)) {
		if o.MaxCost > 0 && !team[spec].ReportsCost() {
			warn(fmt.Sprintf("--max-cost cannot count %s, which reports no cost", text.Clip(spec, 40)))
		}
	}
	return nil
}

func checkSandbox(detached, needsNetwork bool) error {
	h, sandbox := host.InSandbox()
	if h == nil {
		return nil
	}
	where := "this is " + h.Title + "'s sandbox, where "
	fix := "start it outside the sandbox: " + sandbox.WayOut + ", or have the user run it in a terminal"
	switch {
	case detached:
		return ui.Usage(errors.New(where+"a detached run would die with the command"), fix)
	case needsNetwork && sandbox.Offline:
		return ui.Usage(errors.New(where+"an agent has no network"), fix)
	case needsNetwork:
		warn(where + "an agent may not reach its model; if so, " + fix)
	}
	return nil
}
