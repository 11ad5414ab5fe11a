package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"loopguard/internal/sys/hint"
	"loopguard/internal/workspace"
)

// Env is how the environment of every child in a checkout differs from this process's.
type Env struct {
	Set   []string // each NAME=VALUE
	Unset []string
}

// pathVariables hold a path, or a list of paths, where a tool looks for code or installs it. Other variables may name
// a file that only the user's tree has, such as a key, so they are left alone.
var pathVariables = []string{
	"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "CPATH", "PKG_CONFIG_PATH", "CLASSPATH", "PERL5LIB",
	"PYTHONPATH", "MYPYPATH", "PYTHONUSERBASE", "PIP_TARGET", "PIP_PREFIX", "UV_PROJECT", "UV_WORKING_DIR",
	"NODE_PATH", "INIT_CWD", "npm_config_local_prefix", "npm_config_prefix", "npm_package_json",
	"GOPATH", "GOBIN", "CARGO_TARGET_DIR", "RUBYLIB", "GEM_HOME", "GEM_PATH", "BUNDLE_GEMFILE", "BUNDLE_PATH",
}

// Isolate gives the checkout what keeps verify from the user's tree, and returns the environment for every child
// there. Call it after the checkout has moved or been cleaned, and before the plan's commands. When nothing has
// changed it starts no process.
func Isolate(dir, origin string) (Env, error) {
	t := treesOf(dir, origin)
	if t.root == t.userRoot || workspace.IsLinkedWorktree(t.root) {
		return Env{}, fmt.Errorf("%s is not a checkout with a repository of its own", dir)
	}
	gitDir := workspace.GitDir(t.root)
	err := errors.Join(
		seedSubmodules(t.userRoot, gitDir),
		forbidPushes(filepath.Join(gitDir, "modules")),
		t.isolateNode(),
	)
	if err != nil {
		return Env{}, err
	}
	python, err := t.isolatePython()
	if err != nil {
		return Env{}, fmt.Errorf("making the checkout's Python environment: %w", err)
	}
	var env Env
	for _, name := range pathVariables {
		value := python.redirectList(os.Getenv(name))
		if name == "PATH" && python.own != "" {
			value = scriptsOf(python.own) + string(os.PathListSeparator) + value
		}
		env.change(name, value)
	}
	env.change("GOWORK", t.goWork())
	python.activate(&env)
	return env, nil
}

// change gives a variable a value, unless this process has that value already. An empty value removes the variable.
func (e *Env) change(name, value string) {
	switch {
	case value == os.Getenv(name):
	case value == "":
		e.Unset = append(e.Unset, name)
	default:
		e.Set = append(e.Set, name+"="+value)
	}
}

// goWork returns the checkout's value of GOWORK. A go.work that is not committed names the user's folders, so it is
// dropped, and Go then finds the workspace that a fresh clone would have.
func (t trees) goWork() string {
	file := os.Getenv("GOWORK")
	if file == "" || file == "off" {
		return file
	}
	if own, isUsers := t.inCheckout(file); isUsers && workspace.Exists(own) {
		return own
	}
	return ""
}

// removeUntracked removes a link to something of the user's, or a copy of it, from the checkout. It fails if that
// would change a tracked file.
func (t trees) removeUntracked(path string) error {
	if t.isTracked(path) {
		name, _ := workspace.Relative(t.root, path)
		return hint.Add(fmt.Errorf("%s is committed, and leads back to your own tree", name),
			"take it out with git rm -r --cached "+quote(name)+", and commit that")
	}
	return os.RemoveAll(path)
}

// redirectList is redirect for each path of a list such as PATH.
func (p python) redirectList(list string) string {
	paths := filepath.SplitList(list)
	for i, path := range paths {
		paths[i] = p.redirect(path)
	}
	return strings.Join(paths, string(os.PathListSeparator))
}
