package journal

import (
	"context"
	"fmt"
	"slices"

	"loopguard/internal/history/upgrade"
)

// isOld reports whether an earlier release wrote the run's steps, which then name no checkpoints.
func (r *Run) isOld() bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Before != "" && s.BeforeRoot.IsZero() })
}

// upgraded has an old run converted, and reads it again. Where that cannot be done, as in a sandbox, it returns the run
// as it is, with Unconverted set.
func (r *Run) upgraded() *Run {
	home, root := r.workspace()
	err := upgrade.Home(context.Background(), home, root)
	if again, readErr := readRecord(r.Home, r.Root, r.ID); readErr == nil && !again.isOld() {
		return again
	}
	if err == nil {
		err = upgrade.WhyLeft(r.File(""))
	}
	r.Unconverted = fmt.Errorf("run %s is of an earlier release, and has not been converted: %w", r.ID, err)
	return r
}
