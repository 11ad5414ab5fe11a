package e2e

import (
	"path/filepath"
	"testing"

	"loopguard/test/kit"
)

// standIns configures agents that need no model. The worker writes a file, and the reviewer approves.
const standIns = `[loop]
worker = 'cat >/dev/null; echo $$ >src/work$LOOPGUARD_ITEM'
reviewers = ['cat >/dev/null; echo VERDICT: APPROVE']`

// Each guide is followed from start to end, in a project of its own.
func TestTheGuides(t *testing.T) {
	t.Parallel()
	guides, err := filepath.Glob(kit.Repo("docs", "guides", "*.md"))
	kit.Check(t, err)
	for _, guide := range guides {
		t.Run(filepath.Base(guide), func(t *testing.T) {
			w := world(t)
			w.Config(standIns)
			w.Write(".gitignore", ".env\n")
			w.Write("Makefile", "test:\n\ttest -s src/app.py\n")
			w.Git("add", ".")
			w.Git("commit", "-qm", "Add a test")
			if filepath.Base(guide) == "rewind.md" {
				w.Shell("echo KEY=1 >.env; echo mine >notes.txt")
				w.Play("Greet by name", "echo 'print(name)' >>src/app.py")
				w.Play("Tidy up the project", "sh "+w.Write("~/clean.sh", "rm .env notes.txt"))
			}
			if runExamples(w, guide) == 0 {
				t.Error("the guide has no example")
			}
		})
	}
}
