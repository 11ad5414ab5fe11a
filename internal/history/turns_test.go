package history_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"loopguard/internal/history"
	"loopguard/internal/history/turn"
	"loopguard/test/kit"
)

func TestAfterAnInterruptedTurnLaterChangesAreTheUsers(t *testing.T) {
	for name, script := range map[string]string{
		"an edit":                      "echo mine >top",
		"a file like a removed one":    "echo SECRET >mine",
		"a new folder":                 "mkdir mine; echo mine >mine/f",
		"a renamed file":               "mv top mine",
		"a renamed folder":             "chmod 700 src/deep; mv src mine",
		"a file moved out of a folder": "mv src/deep/b mine; rmdir src/deep",
		"a folder replaced by a file":  "rm -r src; echo mine >src",
		"a folder turned into output":  "echo edited >src/a; : >src/pyvenv.cfg; git rm -rq --cached src",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, someFiles)
			p.prompt()
			p.call("rm .env; echo agent >added")
			p.user(script)
			want := maps.Clone(p.state())
			p.prompt()
			p.rewind("")
			p.wantFile(".env", "SECRET")
			delete(want, "/added")
			want["/.env"] = p.state()["/.env"]
			p.wantState(want)
		})
	}
}

func TestWhatChangesWhileTheAgentOnlyAnswersIsTheUsers(t *testing.T) {
	p := newProject(t, "echo 0 >f")
	p.turn("echo 1 >f")
	p.prompt()
	p.user("echo mine >mine")
	p.stop()
	p.rewind("")
	p.wantFile("f", "0")
	p.wantFile("mine", "mine")
}

func TestARewindInATurnBelongsToNoTurn(t *testing.T) {
	p := newProject(t, "echo 0 >f")
	p.turn("echo 1 >f")
	p.prompt()
	p.call("true")
	p.rewind("")
	p.call("echo later >later")
	p.stop()
	p.rewind("")
	p.wantFile("f", "0")
	p.wantFile("later", "")
}

func TestAHostWithNoPromptEventHasTurnsToo(t *testing.T) {
	p := newProject(t, "echo 0 >f")
	for _, script := range []string{"echo 1 >f", "echo 2 >f"} {
		p.call(script)
		p.stop()
	}
	p.rewind("")
	p.wantFile("f", "1")
}

func TestTurnsThatOverlapAreNotTakenBackUnasked(t *testing.T) {
	p := newProject(t, "echo 0 >f")
	other := p.as("second")
	p.prompt()
	p.call("echo 1 >f")
	other.prompt()
	other.call("echo other >other")
	p.call("echo 2 >f")
	p.stop()
	other.stop()
	kit.Contains(t, strings.Join(p.tryRewind(history.Rewind{}).Objections, "\n"), "overlapped")
	p.wantFile("f", "2")
}

func TestATurnWithAGapInItsRecordIsNotPassedOver(t *testing.T) {
	for remark, play := range map[string]func(p *project){
		"was late": func(p *project) {
			failing, err := turn.NewHook("first", "claude", []string{"false"})
			kit.Check(p.T, err)
			kit.Check(p.T, failing.Prompted(p.Workspace, "a prompt"))
			if failing.FirstCall(p.Workspace, "a call", time.Minute) == nil {
				p.T.Error("the worker's failure was not reported")
			}
			p.call("echo unseen >unseen")
		},
		"no checkpoint at its end": func(p *project) {
			p.history.Settings.MaxSize = 400_000
			p.prompt()
			p.call("seq 30000 >unseen")
		},
	} {
		t.Run(remark, func(t *testing.T) {
			p := newProject(t, "echo 0 >f")
			p.turn("echo 1 >f")
			play(p)
			p.stop()
			kit.Contains(t, strings.Join(p.rewind("").Remarks, "\n"), remark)
			p.wantFile("f", "1")
			p.rewind("")
			p.wantFile("f", "0")
		})
	}
}

func TestTheHomeFolderAndItsParentsGetNoCheckpoint(t *testing.T) {
	p := newProject(t, "")
	for _, dir := range []string{p.Home, p.Path("~/..")} {
		kit.Check(t, p.hook.Prompted(dir, "a prompt"))
		kit.Check(t, p.hook.FirstCall(dir, "a call", time.Minute))
		kit.Check(t, p.hook.Stopped(dir, time.Minute))
		if turn.HasAny(p.history.Store, dir) {
			t.Errorf("a checkpoint of %s was asked for", dir)
		}
	}
}
