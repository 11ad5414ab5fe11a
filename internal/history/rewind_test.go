package history_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopguard/internal/history"
	"loopguard/internal/history/blob"
	"loopguard/internal/history/restore"
	"loopguard/test/kit"
)

const someFiles = `mkdir -p src/deep empty node_modules/left; echo a >src/a; echo b >src/deep/b; echo top >top
	echo SECRET >.env; ln -s top link; echo dep >node_modules/left/pad.js; echo node_modules >>.gitignore`

func TestARewindGivesBackTheEarlierStateAndCanBeTakenBack(t *testing.T) {
	for name, script := range map[string]string{
		"edits":                        "echo more >>src/a; echo other >.env",
		"removals":                     "rm -r src .env link empty",
		"additions":                    "mkdir -p new/empty data; echo n >new/n; echo d >data/d; : >nothing",
		"renames":                      "mv src lib; mv .env env.txt",
		"modes":                        "chmod 755 top; chmod 700 src; chmod 600 .env",
		"a file becomes a folder":      "rm top; mkdir top; echo in >top/in",
		"a folder becomes a file":      "rm -r src; echo flat >src",
		"a folder becomes a link":      "mv src lib; ln -s lib src",
		"a link becomes a file":        "rm link; echo real >link",
		"odd names":                    `echo x >"$(printf 'new\nline')"; echo y >'-r f*'; mv top 'tö p'`,
		"git clean":                    "git clean -fdxq -e node_modules",
		"new rules hide an edit":       "echo u >src/u; echo 'src' >>.gitignore; echo more >>src/a",
		"dependencies are renamed":     "mv node_modules libs",
		"dependencies go in a folder":  "mkdir old; mv node_modules old",
		"the repository is moved away": "mv .git .git.bak",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, someFiles)
			before := p.state()
			p.turn(script)
			after := p.state()
			done := p.rewind("")
			p.wantState(before)
			back := p.restore(done.WayBack)
			p.wantState(after)
			p.restore(back.WayBack)
			p.wantState(before)
			p.restore(done.WayBack)
			p.rewind("")
			p.wantState(before)
		})
	}
}

func TestWhatTheUserChangedBetweenTurnsStays(t *testing.T) {
	p := newProject(t, someFiles)
	first := p.turn("echo agent >src/a; mkdir new; echo n >new/n")
	p.user("echo mine >top; echo mine >new/mine; rm src/deep/b; chmod 600 src/a")
	p.turn("echo again >src/a; rm .env")
	p.rewind(first)
	p.wantFile("src/a", "a")
	p.wantFile(".env", "SECRET")
	p.wantFile("top", "mine")
	p.wantFile("new/mine", "mine")
	if p.Exists("new/n") || p.Exists("src/deep/b") || !strings.HasPrefix(p.state()["/src/a"], "-rw------- ") {
		t.Errorf("the workspace is %v", p.state())
	}
}

func TestTheUsersFileStaysWhereATurnHadRemovedAnEmptyFolder(t *testing.T) {
	p := newProject(t, someFiles)
	first := p.turn("rmdir empty")
	p.user("echo mine >empty; chmod 644 empty")
	p.turn("echo agent >empty")
	p.rewind(first)
	p.wantFile("empty", "mine")
	if got := p.state()["/empty"]; !strings.HasPrefix(got, "-rw-r--r-- ") {
		t.Errorf("it is %s", got)
	}
}

func TestAFolderWithFilesComesBackWhereTheUsersFileHasComeAndGone(t *testing.T) {
	p := newProject(t, someFiles)
	first := p.turn("rm -r src")
	p.user("echo mine >src")
	p.turn("rm src")
	p.rewind(first)
	p.wantFile("src/a", "a")
}

func TestRewindCanBeRepeated(t *testing.T) {
	p := newProject(t, "echo 0 >f")
	p.turn("echo 1 >f")
	p.turn("true")
	p.turn("echo 2 >f")
	for _, want := range []string{"1", "0"} {
		p.rewind("")
		p.wantFile("f", want)
	}
	if _, err := p.history.Rewind(t.Context(), history.Rewind{}); !errors.Is(err, history.ErrNoTurnLeft) {
		t.Errorf("a third rewind gave %v", err)
	}
}

func TestARewindThatWouldLoseAnEditChangesNothingUnlessForced(t *testing.T) {
	for name, scripts := range map[string][2]string{
		"a changed file is edited":      {"echo agent >top", "echo mine >top"},
		"an added file is edited":       {"echo agent >new", "echo mine >new"},
		"a removed file is made anew":   {"rm top", "echo mine >top"},
		"a changed file is removed":     {"echo agent >top", "rm top"},
		"the workspace is on a branch":  {"echo agent >top", "git checkout -qb other"},
		"the turn merged other commits": {"git checkout -qb other; echo o >o; git add o; git commit -qm o; git checkout -q -; git merge -q --no-ff -m m other", "true"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, someFiles)
			before := p.state()
			p.turn("rm src/a; " + scripts[0])
			p.user(scripts[1])
			after := p.state()
			if !p.tryRewind(history.Rewind{}).IsRefused {
				t.Error("it was not refused")
			}
			p.wantState(after)
			forced := p.tryRewind(history.Rewind{Force: true})
			p.wantState(before)
			p.restore(forced.WayBack)
			p.wantState(after)
		})
	}
}

func TestARewindNeverWritesThroughALink(t *testing.T) {
	p := newProject(t, someFiles)
	p.turn("rm src/deep/b")
	p.user("mkdir ../outside; rmdir src/deep; ln -s ../../outside src/deep")
	if done := p.tryRewind(history.Rewind{Force: true}); done.Failures() != 1 || p.Exists("../outside/b") {
		t.Errorf("the plan was %+v", *done.Plan)
	}
}

func TestWhatHasALifeOfItsOwnIsLeftAndNamed(t *testing.T) {
	p := newProject(t, "echo 0 >f; echo SECRET >.env; echo rows >dev.db")
	p.turn("echo 1 >f; echo agent >.env; echo more >>dev.db")
	p.user("echo mine >.env; : >dev.db-wal")
	wantNotes(t, p.rewind("").Spared, ".env", "dev.db")
	p.wantFile("f", "0")
	p.wantFile(".env", "mine")
	p.wantFile("dev.db", "rows\nmore")
}

func wantNotes(t *testing.T, notes []restore.Note, want ...string) {
	t.Helper()
	var got []string
	for _, note := range notes {
		got = append(got, filepath.Base(note.Path))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the notes are %v, want those for %v", notes, want)
	}
}

func TestWhatCameFromAnUnrecordedPlaceIsNeverRemoved(t *testing.T) {
	for name, move := range map[string]func(p *project){
		"from outside":      func(p *project) { p.call("mv ../outside got") },
		"from dependencies": func(p *project) { p.call("mv node_modules/only got") },
		"from a log":        func(p *project) { p.call("mv only.log got") },
		"and is renamed after a look at the history": func(p *project) {
			p.call("mv ../outside first")
			p.look()
			p.call("mv first got")
		},
		"after a sweep has deleted the last checkpoint": func(p *project) {
			p.call("echo passing >passing")
			p.look()
			kit.Check(p.T, p.history.Sweep())
			p.call("mv ../outside got")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, someFiles+"; echo '*.log' >>.gitignore; echo ONLY | tee ../outside node_modules/only only.log")
			id := p.prompt()
			move(p)
			p.call("echo new >new")
			p.stop()
			kit.Contains(t, p.diff(id), "got", "!ONLY")
			wantNotes(t, p.rewind("").Left, "got")
			p.wantFile("got", "ONLY")
			p.wantFile("new", "")
		})
	}
}

func TestALaterRenameOfWhatWasMovedInIsTakenBack(t *testing.T) {
	p := newProject(t, "echo ONLY >../outside")
	p.turn("mv ../outside got")
	before := p.state()
	p.turn("mv got renamed")
	p.rewind("")
	p.wantState(before)
}

func TestWhatWasMovedTwiceGoesStraightBack(t *testing.T) {
	p := newProject(t, someFiles)
	before := p.state()
	first := p.turn("mkdir one; mv node_modules one")
	p.turn("mv one two")
	p.rewind(first)
	p.wantState(before)
}

func TestWhatNoCheckpointHoldsIsNamedAndNotTouched(t *testing.T) {
	p := newProject(t, "truncate -s 65M data.bin; echo '*.bin' >>.gitignore")
	p.turn("rm data.bin; truncate -s 66M new.bin; git init -q inner; echo x >inner/x; mkdir -p node_modules/x")
	done := p.tryRewind(history.Rewind{})
	wantNotes(t, done.Lost, "data.bin")
	wantNotes(t, done.Left, ".git", "new.bin")
	if done.Failures() != 1 || p.Exists("inner/x") || !p.Exists("new.bin") || !p.Exists("node_modules/x") {
		t.Errorf("the plan was %+v", *done.Plan)
	}
}

func TestACopyThatIsGoneDoesNotBlockTheTurnsBefore(t *testing.T) {
	p := newProject(t, "echo 0 >f; echo SECRET >.env")
	p.turn("echo 1 >f")
	p.turn("rm .env")
	kit.Check(t, p.history.Store.Forget("none", []blob.ID{blob.Of([]byte("SECRET\n"))}))
	if done := p.tryRewind(history.Rewind{}); done.Failures() != 1 {
		t.Errorf("the plan was %+v", *done.Plan)
	}
	p.rewind("")
	p.wantFile("f", "0")
}

func TestAReducedCheckpointGivesFilesBackFromGit(t *testing.T) {
	p := newProject(t, "seq 20000 >big; echo SECRET >.env; echo 0 >f")
	p.history.Settings.MaxSize = 400_000
	p.user("echo uncommitted >f")
	before := p.state()
	p.turn("rm big .env f")
	if p.history.Blobs().Has(blob.Of([]byte(p.Git("show", "HEAD:big")))) {
		t.Error("a committed file was copied")
	}
	kit.Contains(t, strings.Join(p.rewind("").Remarks, "\n"), "only what git cannot give back")
	p.wantState(before)
}

func TestAWorkspaceThatIsMovedKeepsItsTurns(t *testing.T) {
	p := newProject(t, someFiles)
	p.turn("rm .env")
	old := p.Workspace
	p.Workspace = old + "-moved"
	p.Dir, p.history.Root = p.Workspace, p.Workspace
	kit.Check(t, os.Rename(old, p.Workspace))
	p.rewind("")
	p.wantFile(".env", "SECRET")
	if p.Exists(old) {
		t.Error("the old folder was made again")
	}
}

func TestReadOnlyFoldersAreTakenBack(t *testing.T) {
	if kit.RanAsUser(t) {
		return
	}
	p := newProject(t, someFiles+"; chmod 555 src/deep")
	t.Cleanup(func() { p.Shell("chmod -R u+w .") })
	before := p.state()
	p.turn(`chmod u+w src/deep; rm src/deep/b; echo n >src/deep/n; chmod u-w src/deep; echo agent >src/a; chmod 500 src
		mkdir -p made/in; echo x >made/in/x; chmod 555 made/in made`)
	after := p.state()
	done := p.rewind("")
	p.wantState(before)
	p.restore(done.WayBack)
	p.wantState(after)
}

func TestWhatCannotBeReadIsNeitherRemovedNorPutBack(t *testing.T) {
	if kit.RanAsUser(t) {
		return
	}
	p := newProject(t, someFiles)
	t.Cleanup(func() { p.Shell("chmod -R u+rwx .") })
	p.user("mkdir closed; echo mine >closed/f; echo mine >private; chmod 0 closed private")
	p.turn("chmod 700 closed private; rm top")
	p.rewind("")
	p.wantFile("top", "top")
	p.wantFile("closed/f", "mine")
	p.wantFile("private", "mine")
}
