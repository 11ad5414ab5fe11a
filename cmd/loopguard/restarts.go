package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/marker"
	"loopguard/internal/restarts"
	"loopguard/internal/sys/text"
)

func restartBreaker(flags ui.Flags, args []string) error {
	root, err := here()
	if err != nil {
		return err
	}
	c := ui.Config("loopguard", root)
	limit := c.Restarts
	given, asJSON := flags.String("name", "", ""), flags.Bool("json", false, "")
	flags.IntVar(&limit.Max, "max", limit.Max, "")
	flags.Length(&limit.Window, "window")
	verbs, err := flags.Operands(args, 1)
	if err != nil {
		return err
	}
	if limit.Max < 0 {
		return flags.Mistake("--max must be 0 or more")
	}
	name, now := cmp.Or(*given, "default"), time.Now()
	// Without a name, asking and clearing mean this workspace's run, if it is that one's breaker that is open.
	if id := marker.ReadLatest(root).ID; *given == "" && restarts.Get(id).Tripped && !slices.Contains(verbs, "record") {
		name = id
	}
	record := restarts.Get(name)
	switch strings.Join(verbs, "") {
	case "status":
	case "record":
		record, err = restarts.Boot(name, limit, now)
	case "clear":
		record, err = restarts.Record{}, restarts.Clear(name)
	default:
		return flags.Mistake("say record, status or clear")
	}
	if err != nil {
		return ui.Failed(err, stateHint)
	}
	return printBreaker(breakerOf(name, record, limit, now), *asJSON)
}

type restartStatus struct {
	Name  string `json:"name"`
	Open  bool   `json:"open"`
	Boots int    `json:"boots"` // within the window
}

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

func printBreaker(s restartStatus, asJSON bool) error {
	if !asJSON {
		fmt.Println(text.Line(s.String()))
	} else if err := ui.JSON(s); err != nil {
		return err
	}
	if s.Open {
		return &ui.Error{Code: ui.ExitBreaker, Hint: "find out why it keeps restarting, then run loopguard restarts clear --name " + s.Name}
	}
	return nil
}
