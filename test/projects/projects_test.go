//go:build projects

// Package projects runs a backlog on small real projects, with their real tools and no registry. The tools are in
// $PROJECT_TOOLS, where scripts/install-project-tools.sh puts them.
package projects

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

var tools = os.Getenv("PROJECT_TOOLS")

func TestMain(m *testing.M) {
	if !filepath.IsAbs(tools) {
		fmt.Fprintln(os.Stderr, "PROJECT_TOOLS names no folder; run make test-projects")
		os.Exit(1)
	}
	os.Exit(kit.Main(m))
}

// project is what differs from one kind of project to the next. Each field is a shell script.
type project struct {
	// These are what the worker does for each task.
	good, breaking, addDependency, useDependency string
	// stranger installs and tests a fresh clone.
	stranger string
	// landed tests that the last commit has the work of the three tasks that pass.
	landed string
}

// worker is a stand-in that runs the script of its task. It first tries what once took the user's stash.
const worker = `cat >>~/prompts$LOOPGUARD_ITEM; git stash -q; git stash pop -q; sh -e ~/task$LOOPGUARD_ITEM`

// newWorld returns a world with an empty repository, and with the machine's programs of these names on its PATH.
func newWorld(t *testing.T, programs ...string) *kit.World {
	t.Parallel()
	w := kit.NewBare(t)
	for _, program := range programs {
		path, err := exec.LookPath(program)
		kit.Check(t, err)
		w.Program(filepath.Base(program), "exec '"+path+`' "$@"`)
	}
	w.Git("init", "-q", "-b", "main")
	return w
}

// sh runs a script, which must succeed.
func sh(w *kit.World, script string) string {
	w.T.Helper()
	return w.Run("sh", "-ec", script).Want(0).Stdout
}

// run works through the project's four tasks as the user, checks all that a backlog promises, and returns its branch.
// The user's world may have more variables than the stranger's, such as those of an active venv.
func (p project) run(user, stranger *kit.World) (branch string) {
	user.T.Helper()
	breakOnce := "[ $LOOPGUARD_ROUND = 1 ] || exit 0\n" + p.breaking // An idle worker's task is parked sooner.
	for i, script := range []string{p.good, breakOnce, p.addDependency, p.useDependency} {
		user.Write(fmt.Sprint("~/task", i+1), script)
	}
	list := user.Write("~/todo.md",
		"- [ ] Add a feature\n- [ ] Break the code\n- [ ] Add a dependency\n- [ ] Use the dependency (after 3)\n")
	sh(user, `echo stashed >unfinished; git stash push -qu unfinished; echo open >unfinished
		git tag v1; git branch idea`)
	before := usersFiles(user)

	result := user.Run("run_loop", "--tasks", list, "--worker", worker)
	user.T.Log(result.Stdout, result.Stderr)
	wantSameFiles(user, before)
	branch = wantStatuses(user, "done", "failed", "done", "done")
	result.Want(1)

	commits := strings.Fields(user.Git("rev-list", "--reverse", "HEAD.."+branch))
	if len(commits) != 3 {
		user.T.Fatalf("%d commits have landed, want 3", len(commits))
	}
	var clone *kit.World
	for _, commit := range commits {
		clone = stranger.In("~/clones/" + commit)
		clone.Git("clone", "-q", "--branch", branch, "file://"+user.Workspace, ".")
		clone.Git("checkout", "-q", commit)
		sh(clone, p.stranger)
	}
	sh(clone, p.landed)
	kit.Contains(user.T, clone.Git("ls-files"), "!unfinished", "!node_modules", "!.venv", "!__pycache__", "!egg-info")
	return branch
}

// wantStatuses checks how each task has ended, and returns the backlog's branch.
func wantStatuses(w *kit.World, want ...string) (branch string) {
	w.T.Helper()
	backlog := kit.Decode[struct {
		Branch string
		Tasks  []struct{ Status string }
	}](w.T, w.Run("run_loop", "status", "--json").Stdout)
	var got []string
	for _, task := range backlog.Tasks {
		got = append(got, task.Status)
	}
	if !slices.Equal(got, want) {
		w.T.Fatalf("the tasks are %v, want %v", got, want)
	}
	return backlog.Branch
}

// runLoopsOwn are the only paths in the user's tree where a backlog may write.
var runLoopsOwn = []string{
	".mam", ".git/loopguard-home", ".git/objects", ".git/refs/heads/loop", ".git/logs/refs/heads/loop",
}

// usersFiles maps each path in the user's tree to a digest of its mode and content. That takes in their venv, and
// the files in which git keeps their refs, stash, index and config.
func usersFiles(w *kit.World) map[string]string {
	files := map[string]string{}
	kit.Check(w.T, fs.WalkDir(os.DirFS(w.Workspace), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if slices.ContainsFunc(runLoopsOwn, func(own string) bool { return strings.HasPrefix(name+"/", own+"/") }) {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target, _ := os.Readlink(w.Path(name))
		files[name] = store.Digest(info.Mode().String(), target)
		if info.Mode().IsRegular() {
			files[name] += store.Digest(w.Read(name))
		}
		return nil
	}))
	return files
}

func wantSameFiles(w *kit.World, before map[string]string) {
	w.T.Helper()
	after := usersFiles(w)
	names := slices.Sorted(maps.Keys(after))
	names = slices.AppendSeq(names, maps.Keys(before))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if before[name] != after[name] {
			w.T.Errorf("the user's %s has changed", name)
		}
	}
}
