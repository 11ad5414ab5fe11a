package inbox

import (
	"path/filepath"

	"loopguard/internal/sys/store"
)

func (i Inbox) stuckFile() string { return filepath.Join(i.dir, "stuck") }

// ReportStuck is the hook's word to the loop that the worker keeps making a call that is denied.
func (i Inbox) ReportStuck(call string) error {
	return store.WriteFile(i.stuckFile(), []byte(call), 0o600)
}

// TakeStuck returns that call once, and else "".
func (i Inbox) TakeStuck() string {
	const longest = 4096
	call, err := store.ReadFile(i.stuckFile(), longest)
	if err != nil || store.Remove(i.stuckFile()) != nil {
		return ""
	}
	return string(call)
}
