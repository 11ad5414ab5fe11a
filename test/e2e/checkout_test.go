package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// These tests hold what a task's checkout keeps apart from the user, from the landing and from the next task.

// commitFiles writes each name with the text that follows it, and commits them.
func commitFiles(w *kit.World, namesAndTexts ...string) {
	for i := 0; i < len(namesAndTexts); i += 2 {
		w.Write(namesAndTexts[i], namesAndTexts[i+1])
	}
	w.Git("add", ".")
	w.Git("commit", "-qm", "more files")
}

func TestAWorkersGitReachesNoOneElse(t *testing.T) {
	w := world(t)
	w.Git("tag", "v1")
	w.Git("branch", "feature")
	w.Write("README.md", "unfinished")
	w.Git("stash", "-q")
	before := usersGit(w)
	const meddles = "touch a; git stash; git stash pop; git tag -d v1; git branch -D feature; git tag mine; " +
		"git config core.hooksPath nowhere; git config user.name Worker; echo x >>README.md; git stash; " +
		"echo 'touch ~/hooked' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit"
	const looks = "{ git stash list; git tag; git config core.hooksPath; ls .git/hooks; } >~/seen; pwd >b"
	runList(w, []string{"One | do: pwd >~/first; " + meddles, "Two | do: " + looks}, "--verify", "true").Want(0)
	b := backlogOf(w, "done done")
	if usersGit(w) != before || w.Exists("~/hooked") || w.Read("~/seen") != "v1\n" {
		t.Errorf("the worker's git was felt; the next task saw %q", w.Read("~/seen"))
	}
	kit.Contains(t, w.Git("log", "-p", "--format=%an", "HEAD.."+b.Branch), "!unfinished")
	if second := w.Git("show", b.Branch+":b"); second != w.Read("~/first") {
		t.Errorf("the checkout was not reused: %s", second)
	}
	wantNoLeftovers(w)
}

func TestACheckoutCanFetchButNotPush(t *testing.T) {
	w := world(t)
	w.Git("clone", "-q", "--bare", ".", "../remote.git")
	w.Git("remote", "add", "origin", "../remote.git")
	w.Git("fetch", "-q", "origin")
	remote := w.In("../remote.git")
	remote.Git("branch", "news")
	before, remoteBefore := usersGit(w), remote.Git("for-each-ref")
	const work = "git rev-parse origin/master >a && git fetch -q && git rev-parse origin/news >b; git add .; " +
		"git commit -qm x; git push origin HEAD:master; git push $LOOPGUARD_ORIGIN HEAD:refs/heads/pushed; true"
	runList(w, []string{"a | do: " + work}, "--verify", "test -s a -a -s b").Want(0)
	if usersGit(w) != before || remote.Git("for-each-ref") != remoteBefore {
		t.Error("a push went through")
	}
}

func TestAShallowCloneHasCheckouts(t *testing.T) {
	w := world(t)
	commitFiles(w, "second", "")
	w.Git("clone", "-q", "--depth", "1", "file://"+w.Workspace, "../shallow")
	runList(w.In("../shallow"), []string{"a | do: touch a"}, "--verify", "git log && git fsck").Want(0)
}

func TestAConditionalIncludeResolvesAsAtHome(t *testing.T) {
	w := world(t)
	w.Write("~/work.gitconfig", "[user]\nname = At Work\nemail = me@work.example\n")
	w.Write("~/gitconfig", fmt.Sprintf("[includeIf \"gitdir:%s/\"]\npath = ~/work.gitconfig\n", w.Workspace))
	const unset = `unset GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL; exec "$@"`
	home := w.With("GIT_CONFIG_GLOBAL="+w.Path("~/gitconfig")).Under("sh", "-c", unset, "sh")
	runList(home, []string{"a | do: git config user.email >a"}, "--verify", "true").Want(0)
	shown := w.Git("show", "--format=%an %ce", backlogOf(w, "done").Branch)
	kit.Contains(t, shown, "At Work me@work.example", "+me@work.example")
}

// The filter finds its key in the git folder, as git-crypt does.
func TestTheUsersFiltersWorkInACheckout(t *testing.T) {
	w := world(t)
	w.Write(".git/git-crypt/keys/default", "n-za-m")
	const filter = `key=$(cat "$(git rev-parse --git-dir)/git-crypt/keys/default") && tr a-z "$key"`
	w.Git("config", "filter.crypt.clean", filter)
	w.Git("config", "filter.crypt.smudge", filter)
	w.Git("config", "filter.crypt.required", "true")
	commitFiles(w, ".gitattributes", "secret filter=crypt\n", "secret", "abc\n")
	list := []string{first + "touch a", second + "echo def >>secret; git diff secret >~/diff"}
	runList(w, list, "--parallel", "2", "--verify", "grep abc secret").Want(0)
	kit.Contains(t, w.Git("show", backlogOf(w, "done done").Branch+":secret")+w.Read("~/diff"), "nop\nqrs\n", "+qrs")
}

func TestGitSettingsLoseNoWork(t *testing.T) {
	t.Parallel()
	for _, settings := range [][]string{
		{"core.autocrlf true", "core.safecrlf true"},
		{"pull.twohead ours"},
		{"core.splitIndex true", "merge.ff only"},
	} {
		t.Run(settings[0], func(t *testing.T) {
			w := world(t)
			for _, setting := range settings {
				w.Git(append([]string{"config"}, strings.Fields(setting)...)...)
			}
			runList(w, []string{first + "echo a >a", second + "echo b >b"}, "--parallel", "2", "--verify", "true").Want(0)
			branch := backlogOf(w, "done done").Branch
			kit.Contains(t, w.Git("show", branch+":a", branch+":b"), "a\nb\n")
		})
	}
}

func TestARepositoryOfAnotherUserIsNamedAsSuch(t *testing.T) {
	w := world(t).With("GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
	runList(w, []string{"a | do: touch a"}, "--verify", "true").Want(2, "safe.directory", "!no commit yet")
}

func TestDependenciesSurviveAndIgnoredWorkCanBeRestored(t *testing.T) {
	w := world(t)
	commitFiles(w, ".gitignore", "node_modules\nbuild/\n*.local\n")
	list := []string{
		"One | do: mkdir -p node_modules src/build; touch a node_modules/dep; echo m >src/build/m.py; echo n >n.local",
		"Two | do: ls node_modules src >~/seen; ls >>~/seen; touch b",
	}
	report := runList(w, list, "--verify", "touch verify.local").Want(0, "wrote to n.local, src/build/m.py, which")
	kit.Contains(t, w.Read("~/seen"), "dep", "!build", "!n.local")
	id := regexp.MustCompile(`loopguard restore (\w+)`).FindStringSubmatch(report.Stdout)[1]
	w.Run("loopguard", "restore", id).Want(0)
	kit.Contains(t, w.Read("src/build/m.py")+w.Read("n.local"), "m\nn\n")
}

// withStandInNpm makes a Node project whose npm only notes where it ran, and installs the lockfile as a dependency.
func withStandInNpm(w *kit.World) {
	w.Program("npm", `basename "$PWD" >>~/installs; mkdir -p node_modules; cp package-lock.json node_modules; touch made`)
	commitFiles(w, ".gitignore", "node_modules\nmade\n", "package.json", `{"dependencies":{"a":"1"}}`,
		"package-lock.json", "{}")
}

func TestSetUpIsFoundAndRunsAgainOnlyWhenItsFilesChange(t *testing.T) {
	t.Parallel()
	const verify = `test "$(cat package-lock.json)" = "$(cat node_modules/package-lock.json)" && test -e made`
	t.Run("unchanged", func(t *testing.T) {
		w := world(t)
		withStandInNpm(w)
		runList(w, []string{"a | do: touch a", "b | do: touch b"}, "--verify", verify).Want(0, "npm ci", "!round 2")
		if installs := strings.Fields(w.Read("~/installs")); len(installs) != 2 {
			t.Errorf("want one install for the tasks and one for landing, got %q", installs)
		}
	})
	t.Run("changed", func(t *testing.T) {
		w := world(t)
		withStandInNpm(w)
		list := []string{`a | do: echo '{"v":2}' >package-lock.json`, "b | do: cp node_modules/package-lock.json b"}
		runList(w, list, "--verify", verify).Want(0, "!round 2")
		kit.Contains(t, w.Git("show", backlogOf(w, "done done").Branch+":b"), `"v":2`)
	})
	t.Run("none", func(t *testing.T) {
		w := world(t)
		withStandInNpm(w)
		runList(w, []string{"a | do: touch a"}, "--verify", "true", "--setup", "none").Want(0, "!npm ci")
		wantGone(w, "~/installs")
	})
	t.Run("replaced in the config", func(t *testing.T) {
		w := world(t)
		withStandInNpm(w)
		w.Config("[loop]\nsetup = 'echo ran >>~/mine'")
		runList(w, []string{"a | do: touch a", "b | do: touch b"}, "--verify", "true").Want(0, "echo ran")
		wantGone(w, "~/installs")
		if runs := strings.Count(w.Read("~/mine"), "ran"); runs != 4 {
			t.Errorf("want a run for each task and each landing, got %d", runs)
		}
	})
}

func TestANewSetUpRunsInACheckoutThatHoldsWork(t *testing.T) {
	w := world(t)
	runList(w, []string{"a | do: touch a ~/working; sleep 600"}, "--verify", "true", "--detach").Want(0)
	w.Await("~/working")
	w.Run("run_loop", "stop").Want(0)
	w.Run("run_loop", "--resume", "--setup", "echo tool >from-setup", "--worker", "cp from-setup b").Want(0)
	kit.Contains(t, w.Git("ls-tree", backlogOf(w, "done").Branch), "\ta\n", "\tb\n", "!from-setup")
}

func TestAChangeToTheUsersTreeIsReportedAndCanBePutBack(t *testing.T) {
	w := world(t)
	w.Write("notes", "mine")
	runList(w, []string{"a | do: touch a"}, "--verify", "true").Want(0, "!your own tree")
	runList(w, []string{"a | do: touch a; echo spoilt >$LOOPGUARD_ORIGIN/notes"}, "--verify", "true").
		Want(0, "your own tree changed while the backlog ran, in notes.")
	w.Write("README.md", "edited in the morning")
	w.Run("run_loop", "drop", "--item", "1").Want(0, "ran, in notes.")
	w.Run("loopguard", "restore", backlogOf(w, "dropped").ID).Want(0)
	kit.Contains(t, w.Read("notes"), "mine")
	kit.Contains(t, w.Read("README.md"), "in the morning")
}

func TestThereAreAsManyCheckoutsAsTheListIsWide(t *testing.T) {
	w := world(t)
	var list []string
	for n := range 6 {
		list = append(list, fmt.Sprintf("Task %d | do: touch f%[1]d; pwd >>~/places", n))
	}
	runList(w, list, "--parallel", "2", "--verify", "pwd >>~/places").Want(0)
	places := map[string]bool{}
	for place := range strings.Lines(w.Read("~/places")) {
		places[place] = true
	}
	if len(places) != 3 {
		t.Errorf("want two checkouts for tasks and one for landing, got %v", places)
	}
}
