package history_test

import (
	"strings"
	"testing"

	"loopguard/internal/history"
	"loopguard/test/kit"
)

// caselessProject is newProject on a disk that ignores case. It skips the test if there is none.
func caselessProject(t *testing.T, script string) *project {
	w := kit.InProcess(t)
	w.Workspace = kit.CaselessFolder(t)
	w.Dir = w.Workspace
	return projectIn(w, script)
}

func TestANameThatChangedOnlyInCaseIsTakenBack(t *testing.T) {
	// Each rename goes by way of another name, since GNU's mv refuses a direct one.
	for name, script := range map[string]string{
		"a file":         "mv src/button.js x; mv x src/Button.js",
		"an edited file": "mv src/button.js x; mv x src/Button.js; echo more >>src/Button.js",
		"a folder":       "mv src x; mv x Src",
		"a Unicode form": "mv caf\u00e9 x; mv x cafe\u0301",
	} {
		t.Run(name, func(t *testing.T) {
			p := caselessProject(t, "mkdir src; echo button >src/button.js; echo menu >caf\u00e9")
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
