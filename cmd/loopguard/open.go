package main

import (
	"context"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/config"
	"loopguard/internal/history"
	"loopguard/internal/history/upgrade"
	"loopguard/internal/sys/hint"
)

// openHistory returns the user's history as it is seen from the workspace root. Every command that reads or changes
// the history opens it here, and so first converts what an earlier release has stored. If that fails, the command
// goes on with the rest.
func openHistory(root string, settings config.Saves) (history.History, error) {
	h, err := history.Open(root, settings)
	if err != nil {
		return h, err
	}
	ctx := context.Background()
	for _, err := range []error{upgrade.Saves(ctx, h.Store), upgrade.Runs(ctx, root)} {
		if err != nil {
			ui.Warn(program, err.Error()+"; "+hint.Of(err))
		}
	}
	return h, nil
}
