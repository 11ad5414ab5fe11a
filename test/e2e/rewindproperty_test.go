package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/history"
	"loopguard/internal/history/timeline"
	historytree "loopguard/internal/history/tree"
	"loopguard/internal/history/turn"
	"loopguard/test/kit"
)

var rewinds = flag.Int("rewinds", 24, "how many rewinds TestRandomTurnsAreTakenBack checks")

// Each story is a workspace with a seed of its own. Most call the packages, which is far quicker. Every tenth goes
// through the binaries, and kills some of them.
func TestRandomTurnsAreTakenBack(t *testing.T) {
	const roundsPerStory = 12
	counts := map[string]int{}
	for seed := 0; counts["rewinds"] < *rewinds && !t.Failed(); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newStory(t, seed, counts)
			for round := 0; round < roundsPerStory && !t.Failed(); round++ {
				for range 1 + s.random.IntN(2) {
					s.playTurn()
				}
				s.checkRewind()
			}
		})
	}
	t.Log(counts)
}

// storyFiles is each file and link of a workspace, by its path.
type storyFiles map[string]storyFile

type storyFile struct {
	mode    fs.FileMode
	content string
}

func (f storyFile) String() string { return fmt.Sprintf("%v %q", f.mode, f.content) }

type playedTurn struct {
	id            string
	before, after storyFiles
}

type story struct {
	*kit.World
	random       *rand.Rand
	usesBinaries bool
	history      history.History
	// hook starts no real worker, so that the story can run each one itself, or kill it.
	hook     turn.Hook
	standing []playedTurn // oldest first
	counts   map[string]int
	told     []string // all that has happened, for a failure's message
}

func newStory(t *testing.T, seed int, counts map[string]int) *story {
	s := &story{World: kit.InProcess(t), random: rand.New(rand.NewPCG(21, uint64(seed))), counts: counts}
	s.usesBinaries = seed%10 == 0
	s.Shell(`git init -q; printf '.env\ndata/\n' >.gitignore; mkdir d data
		for f in a b d/a d/b .env data/a; do echo "first $f" >$f; done; git add .; git commit -qm start`)
	var err error
	s.history, err = history.Open(s.Workspace, config.Saves{Enabled: true, Days: 30, MaxSize: 1 << 30})
	kit.Check(t, err)
	s.hook, err = turn.NewHook("quiet", "claude", []string{"true"})
	kit.Check(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(strings.Join(s.told, "\n"))
		}
	})
	return s
}

func (s *story) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func (s *story) tell(format string, args ...any) {
	s.told = append(s.told, fmt.Sprintf(format, args...))
}

// Commands that make no sense in the workspace as it is just fail. The user's are the first few. Every path is
// relative, and every link leads to a name that nothing has.
var (
	storyPaths    = []string{"a", "b", "c", "d", "d/a", "d/b", "d/e", "d/e/a", "c/a", ".env", "data", "data/a", "data/b"}
	storyCommands = []string{
		"echo TEXT >ONE", "echo TEXT >>ONE", "rm -rf ONE", "mv ONE TWO",
		"echo TEXT >ONE", "mkdir -p ONE; echo TEXT >ONE/a", "rm -rf ONE; echo TEXT >ONE", "rm -rf ONE; mkdir ONE", "cp ONE TWO",
		"rm -rf ONE; ln -s none/TEXT ONE", "chmod +x ONE", ": >ONE", "git add -A; git commit -qm TEXT", "git stash -uq",
		"git stash pop -q || git reset -q --hard", "git reset -q --hard", "git clean -fdxq", "git checkout -q -- .",
	}
)

const usersCommands = 4

// script returns some random commands out of the first choices.
func (s *story) script(length, choices int) (script string) {
	for range length {
		pick := func() string { return storyPaths[s.random.IntN(len(storyPaths))] }
		fill := strings.NewReplacer("ONE", pick(), "TWO", pick(), "TEXT", fmt.Sprint(s.random.Uint32()))
		script += "(" + fill.Replace(storyCommands[s.random.IntN(choices)]) + "); "
	}
	return script
}

func (s *story) run(who, script string) {
	s.tell("%s: %s", who, script)
	s.Run("sh", "-c", script)
}

func (s *story) files() storyFiles {
	found := storyFiles{}
	kit.Check(s.T, fs.WalkDir(os.DirFS(s.Workspace), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		kit.Check(s.T, err)
		content, notLink := os.Readlink(s.Path(name))
		if notLink != nil {
			content = s.Read(name)
		}
		found[name] = storyFile{info.Mode(), content}
		return nil
	}))
	return found
}

// playTurn plays a turn, and then perhaps some edits of the user's.
func (s *story) playTurn() {
	played := playedTurn{before: s.files()}
	script := s.script(1+s.random.IntN(4), len(storyCommands))
	isClosed := true
	if s.usesBinaries && s.oneIn(3) {
		hooked := s.Begin("a prompt")
		hooked.Send(kit.Bash("./script.sh")).Passes()
		s.run("agent, through the hook", script)
		hooked.Stop()
	} else {
		isClosed = s.playQuietly(script)
	}
	played.id, played.after = s.entries(timeline.Turn)[0].ID, s.files()
	s.standing = append(s.standing, played)
	switch {
	case !isClosed:
		// Only the files' times can now tell the user's work from the agent's, and a removal leaves no time.
		time.Sleep(12 * time.Millisecond)
		s.run("user, before the turn is closed", fmt.Sprintf("echo mine >mine%d", s.random.Uint32()))
	case s.oneIn(2):
		s.run("user", s.script(1, usersCommands))
	}
}

// playQuietly plays a turn without the hook's binary. It reports false if the turn's last checkpoint is still to come.
func (s *story) playQuietly(script string) (isClosed bool) {
	kit.Check(s.T, s.hook.Prompted(s.Workspace, "a prompt"))
	s.workOrDie()
	kit.Check(s.T, s.hook.FirstCall(s.Workspace, "a call", time.Minute))
	kit.Check(s.T, turn.Work(s.T.Context(), s.history.Store, s.Workspace))
	s.run("agent", script)
	s.hook.NoteResult()
	if s.oneIn(8) {
		s.counts["turns with no stop"]++
		return false
	}
	kit.Check(s.T, s.hook.Stopped(s.Workspace, time.Minute))
	return s.workOrDie()
}

// workOrDie runs the background worker, and reports false if it was killed.
func (s *story) workOrDie() bool {
	if s.usesBinaries {
		return !s.kill("workers killed", "hook", "--take-checkpoints", s.Workspace)
	}
	kit.Check(s.T, turn.Work(s.T.Context(), s.history.Store, s.Workspace))
	return true
}

// kill starts loopguard and kills it at a random moment. It reports false if it had ended by then.
func (s *story) kill(count string, args ...string) bool {
	const aboutWhole = 12 * time.Millisecond
	p := s.Start("loopguard", args...)
	time.Sleep(time.Duration(s.random.Float64() * float64(aboutWhole<<s.random.IntN(4))))
	p.Signal(syscall.SIGKILL)
	wasKilled := p.Wait().Exit == -1
	if wasKilled {
		s.counts[count]++
		s.tell("killed %q", args)
	}
	return wasKilled
}

func (s *story) entries(kind timeline.Kind) []timeline.Entry {
	entries, err := s.history.All()
	kit.Check(s.T, err)
	return slices.DeleteFunc(entries, func(e timeline.Entry) bool { return e.Kind != kind })
}

// takenBack is the model: each file that a turn changed goes back, the last turn first. It is not clean if the user
// has touched one of them too, or has put a file where a folder has to be.
func takenBack(now storyFiles, turns []playedTurn) (want storyFiles, touched map[string]bool, isClean bool) {
	want, touched, isClean = maps.Clone(now), map[string]bool{}, true
	for _, played := range slices.Backward(turns) {
		for _, name := range played.before.differences(played.after) {
			isClean = isClean && want[name] == played.after[name]
			want[name], touched[name] = played.before[name], true
		}
	}
	maps.DeleteFunc(want, func(_ string, f storyFile) bool { return f == storyFile{} })
	for name := range want {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			isClean = isClean && want[dir] == storyFile{}
		}
	}
	return want, touched, isClean
}

func (f storyFiles) differences(other storyFiles) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(f)), maps.Keys(other))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return f[name] == other[name] })
}

func (s *story) wantFiles(when string, want storyFiles) {
	got := s.files()
	for _, name := range got.differences(want) {
		s.T.Errorf("%s, %s is %v, want %v", when, name, got[name], want[name])
	}
}

// checkRewind takes back the last few turns, takes that back in turn, and sometimes rewinds once more for good.
func (s *story) checkRewind() {
	first := max(0, len(s.standing)-1-s.random.IntN(3))
	turns, now := s.standing[first:], s.files()
	want, touched, isClean := takenBack(now, turns)
	earlier := len(s.entries(timeline.Restore))
	if isClean && s.usesBinaries && s.oneIn(2) {
		s.kill("rewinds killed", "rewind", turns[0].id)
		s.checkHalfway(now, want)
	}
	wentAhead := s.rewind(turns[0].id, false)
	switch {
	case wentAhead && isClean:
		s.wantFiles("after the rewind", want)
	case wentAhead:
		s.checkUsersFilesStay(now, turns, touched)
	default:
		if isClean {
			s.T.Error("a rewind that loses nothing was refused")
		}
		s.counts["refusals"]++
		s.wantFiles("after a refusal", now)
		s.rewind(turns[0].id, true)
	}
	made := s.entries(timeline.Restore)
	made = made[:len(made)-earlier]
	for _, e := range made {
		s.restore(e)
	}
	s.wantFiles("after the way back", now)
	switch {
	case !isClean || !wentAhead || len(made) == 0:
		s.standing = nil
	case s.oneIn(2):
		s.rewind(turns[0].id, false)
		s.wantFiles("after the second rewind", want)
		s.standing = s.standing[:first]
	}
}

// checkHalfway checks that a rewind which was killed has left each file whole, as it was or as it is to be.
func (s *story) checkHalfway(now, want storyFiles) {
	for name, f := range s.files() {
		if f != now[name] && f != want[name] && filepath.Base(name) != historytree.TempName {
			s.T.Errorf("a rewind that was killed left %s as %v", name, f)
		}
	}
}

// checkUsersFilesStay is for a rewind that went ahead although the user has been at some of its files, as when those
// are ignored ones. Nothing may have changed that the turns did not touch, or that only the user has written.
func (s *story) checkUsersFilesStay(now storyFiles, turns []playedTurn, touched map[string]bool) {
	for _, name := range s.files().differences(now) {
		isOfATurn := slices.ContainsFunc(turns, func(played playedTurn) bool {
			return now[name].content == played.before[name].content || now[name].content == played.after[name].content
		})
		if !touched[name] || !isOfATurn && now[name] != (storyFile{}) {
			s.T.Errorf("the user's %s was changed", name)
		}
	}
}

// rewind reports false if the rewind was refused, or has failed.
func (s *story) rewind(id string, force bool) bool {
	s.counts["rewinds"]++
	s.tell("rewind of %d back, force %t", len(s.standing)-slices.IndexFunc(s.standing, func(p playedTurn) bool { return p.id == id }), force)
	if s.usesBinaries {
		s.counts["rewinds by the binary"]++
		return s.Run("loopguard", "rewind", id, fmt.Sprint("--force=", force)).Exit == 0
	}
	done, err := s.history.Rewind(s.T.Context(), history.Rewind{ID: id, Force: force})
	kit.Check(s.T, err)
	s.tell("objections %q, conflicts %q, failures %d", done.Objections, done.Conflicts, done.Failures())
	return !done.IsRefused && done.Failures() == 0
}

func (s *story) restore(e timeline.Entry) {
	if s.usesBinaries {
		s.Run("loopguard", "restore", e.ID).Want(0)
		return
	}
	_, err := s.history.Restore(s.T.Context(), s.history.VersionOf(e, nil), false)
	kit.Check(s.T, err)
}
