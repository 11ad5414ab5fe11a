package cli

import (
	"fmt"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/marker"
	"loopguard/internal/pause"
	"loopguard/internal/ui"
)

type statusReport struct {
	Workspace   string           `json:"workspace"`
	Loop        loopStatus       `json:"loop"`
	PausedUntil time.Time        `json:"paused_until,omitzero"`
	Problems    []config.Problem `json:"config_problems,omitempty"`
}

type loopStatus struct {
	Live    bool      `json:"live"`
	Stale   bool      `json:"stale_marker"`
	Run     string    `json:"run,omitempty"`
	PID     int       `json:"pid,omitempty"`
	Started time.Time `json:"started,omitzero"`
}

func status(flags ui.Flags, args []string) error {
	asJSON := flags.Bool("json", false, "")
	if _, err := flags.Operands(args, 0); err != nil {
		return err
	}
	root, err := guardedRoot()
	if err != nil {
		return err
	}
	r := statusReport{Workspace: root}
	if m, found := marker.Read(root); found {
		live := m.Live()
		r.Loop = loopStatus{Live: live, Stale: !live, Run: m.Run, PID: m.PID, Started: m.Started}
	}
	r.PausedUntil, _ = pause.Until(root)
	_, r.Problems = config.Load(root)
	if *asJSON {
		return ui.JSON(r)
	}
	r.print()
	return nil
}

func (r statusReport) print() {
	row("workspace", r.Workspace)
	row("loop", r.Loop.String())
	if !r.PausedUntil.IsZero() {
		row("paused", "the delegation guard, until "+r.PausedUntil.Local().Format(time.TimeOnly))
	}
	for _, problem := range r.Problems {
		row("config", problem.String())
	}
}

func (l loopStatus) String() string {
	switch {
	case l.Live && l.Run != "":
		return fmt.Sprintf("live: run %s, pid %d", l.Run, l.PID)
	case l.Live:
		return fmt.Sprintf("live: pid %d", l.PID)
	case l.Stale:
		return "none (a stale marker is left, which blocks nothing)"
	}
	return "none"
}

func row(label, text string) { fmt.Printf("%-10s %s\n", label, ui.Line(text)) }
