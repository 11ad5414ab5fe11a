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
	// stateHint is the fix for any failure to write to the state folder.
	stateHint = "make loopguard's state folder writable, or point XDG_STATE_HOME at one that is"
)

// pauseGuard lifts the delegation guard in this workspace, for the duration that is given or for defaultPause.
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

// unpauseGuard ends a pause early. It succeeds even if there is none.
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

// guardedRoot returns the workspace of the live loop that governs the current folder, or else the nearest workspace.
// The two differ inside a submodule.
func guardedRoot() (string, error) {
	root, err := here()
	if m, live := marker.Over(root); err == nil && live {
		return m.Root, nil
	}
	return root, err
}
