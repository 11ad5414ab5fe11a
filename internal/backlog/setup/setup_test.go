package setup

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// files maps each path to its content.
type files map[string]string

// world is a user's repository and a checkout of it, in a scratch home.
type world struct {
	t                    *testing.T
	home, user, checkout string
}

func newWorld(t *testing.T) world {
	home, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "PYTHONUSERBASE"} {
		t.Setenv(name, home)
	}
	for _, name := range []string{"VIRTUAL_ENV", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "GOWORK"} {
		t.Setenv(name, "")
	}
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	w := world{t, home, filepath.Join(home, "shop"), filepath.Join(home, "it's a checkout")}
	w.write(home, files{".gitconfig": "[user]\nname = test\nemail = test@example.com\n"})
	return w
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w world) write(dir string, all files) {
	for name, text := range all {
		path := filepath.Join(dir, name)
		check(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(w.t, os.WriteFile(path, []byte(text), 0o755))
	}
}

// commit adds files to a repository, which it makes if need be.
func (w world) commit(dir string, all files) {
	w.write(dir, all)
	w.sh(dir, Env{}, "git init -q && git add -A && git commit -qm more")
}

func (w world) clone() { w.sh(w.home, Env{}, `git clone -q shop "$1"`, w.checkout) }

func (w world) isolate() Env {
	w.t.Helper()
	env, err := Isolate(w.checkout, w.user)
	check(w.t, err)
	return env
}

// sh runs a script that must succeed, and returns its output.
func (w world) sh(dir string, env Env, script string, args ...string) string {
	w.t.Helper()
	cmd := exec.Command("/bin/sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(env.Unset, name)
	}), env.Set...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w world) wantOutput(env Env, script, want string) {
	w.t.Helper()
	if got := w.sh(w.checkout, env, script); got != want {
		w.t.Errorf("%s printed %q, want %q", script, got, want)
	}
}

// wantUntouched fails the test if, when it ends, anything in a folder is not as it is now.
func (w world) wantUntouched(dir string) {
	contents := func() files {
		all := files{}
		check(w.t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if all[path] = ""; err == nil && entry.Type().IsRegular() {
				all[path] = read(path)
			}
			return err
		}))
		return all
	}
	before := contents()
	w.t.Cleanup(func() {
		if !maps.Equal(before, contents()) {
			w.t.Errorf("%s has changed", dir)
		}
	})
}

// onlyPrograms leaves nothing on PATH but git and empty programs of these names.
func (w world) onlyPrograms(names ...string) {
	bin := filepath.Join(w.home, "bin")
	for _, name := range names {
		w.write(bin, files{name: "#!/bin/sh\n"})
	}
	git, err := exec.LookPath("git")
	check(w.t, err)
	check(w.t, os.Symlink(git, filepath.Join(bin, "git")))
	w.t.Setenv("PATH", bin)
}

const (
	manifest = `{"dependencies": {"left": "1"}}`
	npmCI    = "npm ci --prefer-offline --no-audit --no-fund"
	pnpm     = "pnpm install --frozen-lockfile --prefer-offline"
	pip      = "python -m pip install --disable-pip-version-check"
)

func TestSetUpIsFoundFromLockfiles(t *testing.T) {
	for name, row := range map[string]struct {
		files files
		start string
		want  []string
	}{
		"go":  {files{"go.mod": "", "go.sum": ""}, "", nil},
		"npm": {files{"package.json": manifest, "package-lock.json": ""}, "", []string{npmCI}},
		"a stray npm lockfile": {
			files{"package.json": manifest, "package-lock.json": "", "pnpm-lock.yaml": ""}, "", []string{pnpm},
		},
		"a named manager": {
			files{"package.json": `{"packageManager": "npm@10"}`, "package-lock.json": "", "yarn.lock": ""},
			"", []string{npmCI},
		},
		"yarn 1": {files{"package.json": manifest, "yarn.lock": ""}, "", []string{"yarn install --frozen-lockfile"}},
		"yarn 4": {
			files{"package.json": manifest, "yarn.lock": "#\n__metadata:\n"}, "", []string{"yarn install --immutable"},
		},
		"bun": {files{"package.json": manifest, "bun.lock": ""}, "", []string{"bun install --frozen-lockfile"}},
		"no lockfile": {
			files{"package.json": manifest}, "",
			[]string{"npm install --no-package-lock --prefer-offline --no-audit --no-fund"},
		},
		"no dependencies":    {files{"package.json": `{"dependencies": {}}`}, "", nil},
		"committed packages": {files{"package.json": manifest, "package-lock.json": "", "node_modules/a": ""}, "", nil},
		"a missing tool":     {files{"Gemfile.lock": ""}, "", nil},
		"a workspace's member": {
			files{"package.json": "{}", "pnpm-workspace.yaml": "", "pnpm-lock.yaml": "", "a/b/package.json": manifest},
			"a/b", []string{"(cd ../.. && " + pnpm + ")"},
		},
		"the root and the start": {
			files{"uv.lock": "", "web/package.json": manifest, "web/package-lock.json": "", "other/poetry.lock": ""},
			"web", []string{npmCI, "(cd .. && uv sync --locked)"},
		},
		"poetry": {files{"poetry.lock": "", "requirements.txt": ""}, "", []string{"poetry install --no-interaction"}},
		"pip":    {files{"requirements.txt": ""}, "", []string{pip + " -r requirements.txt"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.commit(w.user, row.files)
			w.onlyPrograms("npm", "pnpm", "yarn", "bun", "uv", "poetry", "python3")
			w.wantUntouched(w.user)
			start := filepath.Join(w.user, row.start)
			plan := Detect(start, start)
			if !slices.Equal(plan.Commands, row.want) || (plan.Stamp == "") != (row.want == nil) {
				t.Errorf("got %q, want %q", plan, row.want)
			}
		})
	}
}

func TestTheStampFollowsWhatDecidesTheInstall(t *testing.T) {
	w := newWorld(t)
	w.commit(w.user, files{
		"package.json": `{"workspaces": ["lib"]}`, "package-lock.json": "", "lib/package.json": manifest,
		"requirements.txt": "-r base.txt\n",
	})
	w.clone()
	w.onlyPrograms("npm", "python3")
	for name, want := range map[string]bool{
		"index.js": false, "package-lock.json": true, "lib/package.json": true, "base.txt": true,
	} {
		before := Detect(w.checkout, w.user).Stamp
		w.write(w.checkout, files{name: "new"})
		if changed := Detect(w.checkout, w.user).Stamp != before; changed != want {
			t.Errorf("after a change to %s, the stamp has changed: %v", name, changed)
		}
	}
}

func TestPipInstallsOnlyWhatTasksHaveAddedToPyproject(t *testing.T) {
	w := newWorld(t)
	w.commit(w.user, files{pyproject: "[project]\ndependencies = ['old']"})
	w.clone()
	w.onlyPrograms("python3")
	w.write(w.checkout, files{pyproject: "[project]\ndependencies = ['old', 'new>=2', '--target=..']"})
	if got := Detect(w.checkout, w.user).Commands; !slices.Equal(got, []string{pip + " 'new>=2'"}) {
		t.Errorf("got %q", got)
	}
}

func TestVariablesLeadToTheCheckout(t *testing.T) {
	w := newWorld(t)
	w.commit(w.user, files{"go.work": ""})
	w.clone()
	link := filepath.Join(w.home, "link")
	check(t, os.Symlink(w.user, link))
	t.Setenv("PYTHONPATH", "src:"+link+"/src:"+w.user+"-lib")
	t.Setenv("NODE_PATH", w.user)
	t.Setenv("GOWORK", w.user+"/go.work")
	t.Setenv("PATH", w.user+"/node_modules/.bin:"+os.Getenv("PATH"))
	want := []string{
		"src:" + w.checkout + "/src:" + w.user + "-lib", w.checkout, w.checkout + "/go.work",
		w.checkout + "/node_modules/.bin",
	}
	const show = `printf '%s\n' "$PYTHONPATH" "$NODE_PATH" "$GOWORK" "${PATH%%:*}"`
	w.wantOutput(w.isolate(), show, strings.Join(want, "\n"))

	t.Setenv("GOWORK", w.home+"/go.work")
	w.wantOutput(w.isolate(), `echo "${GOWORK-unset}"`, "unset")
}

func TestTheUsersOwnTreeIsNeverIsolated(t *testing.T) {
	w := newWorld(t)
	w.commit(w.user, files{"package.json": manifest})
	w.wantUntouched(w.user)
	if _, err := Isolate(w.user, w.user); err == nil {
		t.Error("no error")
	}
}

func TestNodeModulesNeverLeadBack(t *testing.T) {
	w := newWorld(t)
	w.commit(w.user, files{"package.json": manifest, "lib/index.js": "committed"})
	w.clone()
	w.write(w.user, files{"lib/index.js": "the user's", "node_modules/left/index.js": ""})
	w.wantUntouched(w.user)

	w.sh(w.checkout, Env{}, `ln -s "$1/node_modules" .`, w.user)
	w.wantOutput(w.isolate(), "ls", "lib\npackage.json")

	w.sh(w.checkout, Env{}, `mkdir -p node_modules/@shop; ln -s "$1/lib" node_modules/@shop/lib`, w.user)
	w.wantOutput(w.isolate(), "cat node_modules/@shop/lib/index.js; git status --porcelain", "committed")
}

func TestSubmodulesComeFromTheUsersOwn(t *testing.T) {
	for name, depth := range map[string]string{"whole": "", "shallow": "--depth 1 --shallow-submodules"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for _, repo := range []string{"inner", "lib", "private", "shop"} {
				w.commit(filepath.Join(w.home, "server", repo), files{"name": repo})
			}
			w.sh(w.home, Env{}, `git() { command git -c protocol.file.allow=always "$@"; }
				add() { git -C server/$1 submodule -q add "$2" "$3"; git -C server/$1 commit -qm add; }
				add lib ../inner inner; add shop "file://$PWD/server/lib" "deps/the lib"; add shop ../private private
				git clone -q $1 --recurse-submodules=deps "file://$PWD/server/shop"; mv server gone`, depth)
			w.clone()
			w.wantUntouched(w.user)
			plan := Detect(w.checkout, w.user)
			env := w.isolate()
			w.sh(w.checkout, env, strings.Join(plan.Commands, "\n"))
			w.wantOutput(env, `cat deps/*/name deps/*/inner/name; ls private; git status --porcelain`, "libinner")
			w.wantOutput(env, `cd deps/*; git remote get-url --push origin | cut -d: -f1`, strings.TrimSuffix(noPush, "://"))

			if Detect(w.checkout, w.user).Stamp != plan.Stamp {
				t.Error("the set-up has changed its own stamp")
			}
			w.sh(w.checkout, env, `git -C deps/* commit -q --allow-empty -m next; git add deps`)
			if Detect(w.checkout, w.user).Stamp == plan.Stamp {
				t.Error("the stamp has not followed the submodule's commit")
			}
		})
	}
}

func TestASubmoduleThatGitHasClonedCannotPush(t *testing.T) {
	w := newWorld(t)
	for _, repo := range []string{"lib", "shop"} {
		w.commit(filepath.Join(w.home, "server", repo), files{"name": repo})
	}
	w.sh(w.home, Env{}, `git -C server/shop -c protocol.file.allow=always submodule -q add "$PWD/server/lib" deps/lib
		git -C server/shop commit -qm add; git clone -q server/shop`)
	w.clone()
	w.sh(w.checkout, w.isolate(), "git -c protocol.file.allow=always submodule -q update --init")
	w.wantOutput(w.isolate(), `cd deps/lib; git fetch -q; git push -q origin HEAD:refs/heads/new 2>/dev/null || echo refused`, "refused")
}

func TestThePreviewGoesByTheLockfileThatACheckoutWouldHave(t *testing.T) {
	w := newWorld(t)
	w.commit(w.user, files{
		"package.json": `{"dependencies":{"a":"1"}}`, ".gitignore": "package-lock.json\nnode_modules\n",
		"package-lock.json": "{}", "node_modules/a": "",
	})
	want := func(start string) {
		t.Helper()
		if got := strings.Join(Detect(w.user, w.user).Commands, "; "); !strings.HasPrefix(got, start) {
			t.Errorf("got %q, want %s", got, start)
		}
	}
	want("npm install --no-package-lock")
	w.write(w.user, files{".worktreeinclude": "*-lock.json\n"})
	want("npm ci")
}
