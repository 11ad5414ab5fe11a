package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/loop/restarts"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/marker"
)

// restartsCommand offers the restart breaker to any supervisor. Its limits come from the config, unless the flags give
// them.
func restartsCommand() *cobra.Command {
	const summary = "for supervisors: count boots, and exit 4 when there are too many"
	var name string
	var fromFlags restarts.Limit
	var cmd *cobra.Command
	cmd = ui.JSONCommand("restarts record|status|clear", summary, func(verbs []string, asJSON bool) error {
		root, err := here()
		if err != nil {
			return err
		}
		limit := ui.Config(program, root).Restarts
		limit.Window = cmp.Or(fromFlags.Window, limit.Window)
		// Zero is a valid --max, so it cannot stand for "not given".
		if cmd.Flags().Changed("max") {
			limit.Max = fromFlags.Max
		}
		verb := cmp.Or(verbs...)
		return restartBreaker(verb, cmp.Or(name, defaultBreaker(root, verb)), limit, asJSON)
	})
	cmd.Flags().StringVar(&name, "name", "", "the `NAME` of what is restarted")
	cmd.Flags().IntVar(&fromFlags.Max, "max", 0, "open at `N` boots, or never if it is 0; default: 3")
	ui.LengthFlag(cmd, &fromFlags.Window, "window", "count the boots within this `DURATION`; default: 60s")
	return cmd
}

// defaultBreaker names the breaker that is meant without --name. For status and clear, that is the breaker of this
// workspace's latest run if it has tripped.
func defaultBreaker(root, verb string) string {
	run := marker.ReadLatest(root).ID
	if verb != "record" && restarts.Get(run).Tripped {
		return run
	}
	return "default"
}

// restartBreaker records a boot, clears the boots or only looks, as verb says, and then prints the breaker's state.
func restartBreaker(verb, name string, limit restarts.Limit, asJSON bool) (err error) {
	if limit.Max < 0 {
		return ui.Mistake("--max must be 0 or more")
	}
	now := time.Now()
	var record restarts.Record
	switch verb {
	case "status":
		record = restarts.Get(name)
	case "record":
		record, err = restarts.Boot(name, limit, now)
	case "clear":
		err = restarts.Clear(name)
	default:
		return ui.Mistake("say record, status or clear")
	}
	if err != nil {
		return ui.Failed(err, stateHint)
	}
	return printBreaker(breakerOf(name, record, limit, now), asJSON)
}

// restartStatus is a restart breaker as status and restarts show it.
type restartStatus struct {
	Name  string `json:"name"`
	Open  bool   `json:"open"`
	Boots int    `json:"boots"` // within the window
}

// breakerOf judges a record of boots against limit, as of now.
func breakerOf(name string, r restarts.Record, limit restarts.Limit, now time.Time) restartStatus {
	return restartStatus{name, r.Open(limit, now), r.Recent(limit, now)}
}

func (s restartStatus) String() string {
	state := "closed"
	if s.Open {
		state = "open"
	}
	return fmt.Sprintf("%s: %s, %s", s.Name, state, text.Count(s.Boots, "recent boot"))
}

// printBreaker prints a breaker's state, and returns the error that exits 4 if it is open.
func printBreaker(s restartStatus, asJSON bool) error {
	if !asJSON {
		fmt.Println(text.Line(s.String()))
	} else if err := ui.JSON(s); err != nil {
		return err
	}
	if s.Open {
		fix := "find out why it keeps restarting, then run loopguard restarts clear --name " + s.Name
		return &ui.Error{Code: ui.ExitBreaker, Hint: fix}
	}
	return nil
}
