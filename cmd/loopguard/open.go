package main

import (
	"loopguard/internal/config"
	"loopguard/internal/history"
)

// openHistory returns the user's history as it is seen from the workspace root. Every command that reads or changes
// the history opens it here.
func openHistory(root string, settings config.Saves) (history.History, error) {
	return history.Open(root, settings)
}
