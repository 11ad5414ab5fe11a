package main

import (
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/agent"
	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// checkEnvironment refuses a run that cannot work here, and warns of a limit that will not hold.
func checkEnvironment(o journal.Options, c *config.Config, detached bool) error {
	agents, err := loop.Agents(o, c)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("git"); err != nil {
		return ui.Usage(errors.New("git is not on PATH, and run_loop asks it what the project tracks"), "install git")
	}
	needsNetwork := slices.ContainsFunc(slices.Collect(maps.Values(agents)), agent.Agent.IsBuiltin)
	if err := checkSandbox(detached, needsNetwork); err != nil {
		return err
	}
	for _, spec := range slices.Sorted(maps.Keys(agents)) {
		if o.MaxCost > 0 && !agents[spec].ReportsCost() {
			warn(fmt.Sprintf("--max-cost cannot count %s, which reports no cost", text.Clip(spec, 40)))
		}
	}
	return nil
}

// checkSandbox refuses a run that the calling host's sandbox would break, and says how to start it outside.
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
