package journal

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/runs"
)

const twoSteps = `{"v":1,"id":"r","status":"failed","options":{"task":"t","dir":".","worker":"claude","reviewers":["codex"],
"verify":"make test","max_rounds":5,"timeout_ns":9,"max_time_ns":9},"started":"2026-12-25T07:32:10Z","spent_ns":5,"retried":1,"steps":[
{"kind":"work","round":1,"finished":true,"cost":1e308,"tokens":7,"notes":1,"before":"a1","after":"b2"},
{"kind":"review","round":1,"reviewer":0,"finished":true,"cost":0.5,"gave_verdict":true}],"pid":0}`

// A record is refused, or else it can be reported, saved and read again.
func FuzzJournal(f *testing.F) {
	f.Add(twoSteps)
	f.Add(`{"v":1,"id":"r","status":"running","options":{"command":["sh"]},"steps":[{"kind":"work","cost":1e308},{"kind":"work","cost":1e308}]}`)
	root := f.TempDir()
	f.Setenv("XDG_STATE_HOME", f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		if err := store.WriteFile(filepath.Join(runs.InTree(root).Run("r"), RecordFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		r, err := Load(root, "r")
		if err != nil && text == twoSteps {
			t.Fatal(err)
		}
		if err != nil {
			return
		}
		if _, err := json.Marshal(r.Result()); err != nil {
			t.Errorf("no result: %v", err)
		}
		if err := r.Save(); err != nil {
			t.Fatal(err)
		}
		again, err := Load(root, "r")
		if err != nil || again.Progress() != r.Progress() || len(again.Spans(0)) != len(r.Spans(0)) {
			t.Errorf("%+v was read again as %+v, %v", r, again, err)
		}
	})
}
