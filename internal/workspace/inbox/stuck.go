package inbox

import (
	"path/filepath"

	"loopguard/internal/sys/store"
)

func (i Inbox) stuckFile() string { return filepath.Join(i.dir, "stuck") }

// ReportStuck tells the loop that its worker keeps making a call that is denied. The hook calls it, and the loop then
// ends the step.
func (i Inbox) ReportStuck(call string) error {
	return store.WriteFile(i.stuckFile(), []byte(call), 0o600)
}

// TakeStuck returns the call that ReportStuck has named, and removes the report. It returns "" if there is none.
func (i Inbox) TakeStuck() string {
	const longest = 4096
	call, err := store.ReadFile(i.stuckFile(), longest)
	if err != nil || store.Remove(i.stuckFile()) != nil {
		return ""
	}
	return string(call)
}
