package history

import (
	"fmt"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/timeline"
	"loopguard/internal/sys/hint"
)

// CheckRoom reports why a save could fail now: the history cannot be written, or its disk is down to the reserve.
func (h History) CheckRoom() error {
	err := h.Write(func(w *timeline.Writing) error {
		if !w.Writer.HasRoomFor(blob.Small + 1) {
			return hint.Add(blob.ErrDiskFull, "free some space on the disk that holds "+h.Path())
		}
		return nil
	})
	if err != nil && hint.Of(err) == "" {
		return hint.Add(fmt.Errorf("the history cannot be written: %w", err), "make "+h.Path()+" writable")
	}
	return err
}
