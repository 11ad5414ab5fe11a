package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/call"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/upgrade"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// forget erases one entry and its files from the whole history, or everything if id is "all".
func forget(id string, paths []string) error {
	if call.Getenv(call.EnvRun) != "" {
		fmt.Println("Blocked: only a person may forget a save, and this was run from inside a loop.")
		return ui.Exit(ui.ExitFailed)
	}
	if len(paths) > 0 {
		return ui.Mistake("--forget takes one ID, or all, and no path")
	}
	a, err := openArchive()
	if err != nil {
		return err
	}
	if id == "all" {
		return a.forgetAll()
	}
	e, found := withID(readable(a.All()), id)
	if !found {
		return ui.Usage(errors.New("no save has the ID "+text.Quote(id)), restoreHint)
	}
	if err := a.Forget(e); err != nil {
		return a.forgetFailure(err)
	}
	fmt.Printf("Forgot %s.\n", text.Count(1, string(kindOf(e))))
	return nil
}

// forgetAll counts what has really gone, by listing the history before and afterwards.
func (a archive) forgetAll() error {
	before, _ := a.All() // An entry that cannot be read is erased too, or else ForgetAll says why not.
	oldErr := upgrade.Empty(context.Background(), a.Store, a.Root)
	err := a.ForgetAll()
	if err != nil && !errors.Is(err, store.ErrNewer) {
		return a.forgetFailure(err)
	}
	left, _ := a.All()
	gone := slices.DeleteFunc(before, func(e timeline.Entry) bool {
		_, isLeft := withID(left, e.ID)
		return isLeft
	})
	saves := len(savesAmong(gone))
	fmt.Printf("Forgot %s.\n", text.Count(saves, "save"))
	if len(gone) > saves {
		fmt.Println("The turns, runs and restores of every workspace are forgotten too.")
	}
	if err != nil {
		err = fmt.Errorf("a later version's records were left alone, with every copy that they may need: %w", err)
		return ui.Failed(err, "upgrade loopguard, and run loopguard saves --forget all again")
	}
	if oldErr != nil {
		err = fmt.Errorf("some copies that an earlier release made are left: %w", oldErr)
		return ui.Failed(err, cmp.Or(hint.Of(err), "mend that, and run loopguard saves --forget all again"))
	}
	resumable := slices.DeleteFunc(left, func(e timeline.Entry) bool { return !e.Run.CanResume })
	if len(resumable) > 0 {
		fmt.Printf("Of %s that can be resumed, only the file names are kept.\n", text.Count(len(resumable), "run"))
	}
	return nil
}

func (a archive) forgetFailure(err error) error {
	if errors.Is(err, store.ErrBusy) {
		return ui.Failed(err, "try again when no agent is saving")
	}
	return a.storeFailure(err)
}
