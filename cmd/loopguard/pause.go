package main

import (
	"fmt"
	"time"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/pause"
)

const (
	defaultPause = 15 * time.Minute
	stateHint    = "make loopguard's state folder writable, or point XDG_STATE_HOME at one that is"
)

func pauseGuard(operands []string) (err error) {
	length := defaultPause
	if len(operands) == 1 {
		length, err = time.ParseDuration(operands[0])
	}
	if err != nil || length <= 0 {
		err = fmt.Errorf("%q is not a duration above zero", operands[0])
		return ui.Usage(err, "give a number with its unit, such as 90s, 15m or 2h")
	}
	root, err := guardedRoot()
	if err != nil {
		return err
	}
	until := time.Now().Add(length)
	if err := pause.Set(root, until); err != nil {
		return ui.Failed(err, stateHint)
	}
	fmt.Printf("The delegation guard is paused in %s until %s. loopguard unpause ends that.\n",
		text.Line(root), until.Format(time.TimeOnly))
	return nil
}

func unpauseGuard([]string) error {
	root, err := guardedRoot()
	if err != nil {
		return err
	}
	if err := pause.Clear(root); err != nil {
		return ui.Failed(err, stateHint)
	}
	fmt.Printf("The delegation guard is on in %s.\n", text.Line(root))
	return nil
}

// guardedRoot is the workspace of the loop that governs the user's folder, which
// from inside a submodule is not the nearest one.
func guardedRoot() (string, error) {
	root, err := here()
	if m, live := marker.Over(root); err == nil && live {
		return m.Root, nil
	}
	return root, err
}
