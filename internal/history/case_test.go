package history_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"loopguard/internal/history"
	"loopguard/internal/workspace"
	"loopguard/test/kit"
)

var caseless = flag.String("caseless", "", "a folder on a disk that ignores case, if the temporary folder's does not")

// caselessProject is newProject on a disk that ignores case. It skips the test if there is none.
func caselessProject(t *testing.T, script string) *project {
	w := kit.InProcess(t)
	if *caseless != "" {
		dir, err := os.MkdirTemp(*caseless, "workspace")
		kit.Check(t, err)
		t.Cleanup(func() { kit.Check(t, os.RemoveAll(dir)) })
		w.Workspace = workspace.Resolve(dir)
		w.Dir = w.Workspace
	}
	p := projectIn(w, script)
	if !p.Exists(".GITIGNORE") {
		t.Skip("this disk tells case apart; -caseless names a folder on one that does not")
	}
	return p
}

func TestANameThatChangedOnlyInCaseIsTakenBack(t *testing.T) {
	// Each rename goes by way of another name, since some such disks take a direct one for no change.
	for name, script := range map[string]string{
		"a file":         "mv src/button.js x; mv x src/Button.js",
		"an edited file": "mv src/button.js x; mv x src/Button.js; echo more >>src/Button.js",
		"a folder":       "mv src x; mv x Src",
	} {
		t.Run(name, func(t *testing.T) {
			p := caselessProject(t, "mkdir src; echo button >src/button.js")
			before := p.state()
			p.turn(script)
			after := p.state()
			done := p.rewind("")
			p.wantState(before)
			p.restore(done.WayBack)
			p.wantState(after)
		})
	}
}

func TestAUsersFileInAnotherCaseIsNotOverwritten(t *testing.T) {
	p := caselessProject(t, "echo old >notes.txt")
	p.turn("rm notes.txt")
	p.user("echo mine >Notes.txt")
	if done := p.tryRewind(history.Rewind{}); !done.IsRefused || !strings.HasSuffix(done.Conflicts[0], "notes.txt") {
		t.Errorf("the plan was %+v", *done.Plan)
	}
	p.tryRewind(history.Rewind{Force: true})
	p.wantFile("Notes.txt", "mine")
}
