package setup

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/child"
	"loopguard/internal/workspace/git"
)

// manager is a package manager, known by its lockfile.
type manager struct {
	program  string
	lockfile string
	// command installs what is locked. It fails, and does not rewrite the lockfile, if that is out of date.
	command string
	// reads names the files, besides the lockfile, that decide what is installed.
	reads []string
	// output is the folder that the manager installs into, if that is in the project.
	output string
}

// otherManagers are those that need no more than a row. Go, Cargo, Maven and Gradle fetch as they build.
var otherManagers = []manager{
	{"bundle", "Gemfile.lock", "BUNDLE_FROZEN=true bundle install", []string{"Gemfile"}, ""},
	{"composer", "composer.lock", "composer install --no-interaction", []string{"composer.json"}, "vendor"},
	{"mix", "mix.lock", "mix deps.get --check-locked", []string{"mix.exs"}, "deps"},
	{"deno", "deno.lock", "deno install --frozen", []string{"deno.json", "deno.jsonc", "package.json"}, ""},
	{"dart", "pubspec.lock", "dart pub get --enforce-lockfile", []string{"pubspec.yaml"}, ".dart_tool"},
	{"pixi", "pixi.lock", "pixi install --locked", []string{"pixi.toml", "pyproject.toml"}, ".pixi"},
}

func (t trees) otherSteps() []step {
	var steps []step
	for _, folder := range t.folders() {
		for _, m := range otherManagers {
			if t.checkoutHas(folder, m.lockfile) && t.needs(m, folder) {
				steps = append(steps, m.stepIn(folder))
			}
		}
	}
	return steps
}

func (m manager) stepIn(folder string) step {
	inputs := append(readEach(folder, m.reads...), read(folder, m.lockfile))
	return step{folder: folder, command: m.command, inputs: inputs, manager: m.program}
}

// memberManifests returns the content of each tracked manifest below a workspace's folder. A change to one must run the
// install again, which fails if the lockfile has not followed.
func memberManifests(folder, manifest string) []string {
	// If git cannot read the index, the checkout's next step fails and says so.
	names, _ := git.In(context.Background(), folder).List(nil, "ls-files", "-z", "--", "*/"+manifest)
	return append(readEach(folder, names...), names...)
}

// needs reports whether the checkout needs a manager's install in a folder. It does not if the packages are committed.
// Nor does it if the user has neither the manager nor the packages: their verify command then does without, as when the
// lockfile belongs to the project's web site. A venv is no sign of its manager, since pip fills one just as well.
func (t trees) needs(m manager, folder string) bool {
	if m.output == "" || m.output == ownVenv {
		return child.OnPath(m.program)
	}
	isInUse := child.OnPath(m.program) || has(t.inUsers(folder), m.output)
	return isInUse && !t.isTracked(filepath.Join(folder, m.output))
}

// pick returns the manager of a folder, among several that do the same job. Of those whose lockfile is there, it
// prefers the first that is installed.
func (t trees) pick(managers []manager, folder string) (manager, bool) {
	lacksLockfile := func(m manager) bool { return !t.checkoutHas(folder, m.lockfile) }
	locked := slices.DeleteFunc(slices.Clone(managers), lacksLockfile)
	if len(locked) == 0 {
		return manager{}, false
	}
	m := locked[max(0, slices.IndexFunc(locked, func(m manager) bool { return child.OnPath(m.program) }))]
	return m, t.needs(m, folder)
}

// fetchedAsBuilt are the manifests of the tools that need no set-up.
var fetchedAsBuilt = []string{"go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts"}

// ListsDependencies reports whether a file is one in which a project names what it depends on.
func ListsDependencies(file string) bool {
	return decidesInstall(file) || slices.Contains(fetchedAsBuilt, path.Base(file))
}

// decidesInstall reports whether a change to a file calls for a new install.
func decidesInstall(file string) bool {
	names := append([]string{pyproject, "package.json", ".gitmodules"}, requirementsFiles...)
	return slices.Contains(names, path.Base(file)) || isLockfile(file)
}

// IsMadeByInstall reports whether a file is a lockfile, or a Python package's record of its install.
func IsMadeByInstall(file string) bool {
	return isLockfile(file) || strings.Contains(file, ".egg-info/")
}

func isLockfile(file string) bool {
	writesIt := func(m manager) bool { return m.lockfile == path.Base(file) }
	return slices.ContainsFunc(slices.Concat(nodeManagers, pythonManagers, otherManagers), writesIt)
}

// ReinstallAdvice tells a person to install the dependencies again, if any of the changed files lists them. Otherwise
// it returns "".
func ReinstallAdvice(changed []string) string {
	i := slices.IndexFunc(changed, decidesInstall)
	if i < 0 {
		return ""
	}
	return "install the dependencies again for the merged code, since " + changed[i] + " has changed"
}
