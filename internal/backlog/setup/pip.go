package setup

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"loopguard/internal/sys/child"
)

const (
	ownVenv   = ".venv"
	pyproject = "pyproject.toml"
)

var pythonManagers = []manager{
	{"uv", "uv.lock", "uv sync --locked", []string{pyproject, "uv.toml", ".python-version"}, ownVenv},
	{"poetry", "poetry.lock", "poetry install --no-interaction", []string{pyproject}, ownVenv},
	{"pdm", "pdm.lock", "pdm sync", []string{pyproject}, ownVenv},
	{"pipenv", "Pipfile.lock", "pipenv sync --dev", []string{"Pipfile"}, ownVenv},
}

var requirementsFiles = []string{
	"requirements.txt", "requirements-dev.txt", "dev-requirements.txt",
	"requirements-test.txt", "test-requirements.txt",
}

// pythonSteps returns the commands that install into the checkout's venv. That venv starts with all the user's
// packages, so pip has only to add what they lack.
func (t trees) pythonSteps() []step {
	var steps []step
	isLocked := false // the lockfile of a folder above covers the members of its workspace
	for _, folder := range t.folders() {
		if m, found := t.pick(pythonManagers, folder); found {
			s := m.stepIn(folder)
			if strings.Contains(read(folder, pyproject), "workspace") {
				s.inputs = append(s.inputs, memberManifests(folder, pyproject)...)
			}
			steps = append(steps, s)
			isLocked = true
		} else if s, found := t.pipStep(folder); found && !isLocked {
			steps = append(steps, s)
		}
	}
	return steps
}

func (t trees) pipStep(folder string) (step, bool) {
	s := step{folder: folder}
	var args []string
	for _, name := range requirementsFiles {
		if has(folder, name) {
			args = append(args, "-r", name)
			s.inputs = append(s.inputs, requirementsIn(folder, name)...)
		}
	}
	// To install the project itself, pip would fetch a build backend. So it is given only what tasks have added.
	known := declaredDependencies(t.inUsers(folder))
	for _, dependency := range declaredDependencies(folder) {
		if !slices.Contains(known, dependency) && !strings.HasPrefix(dependency, "-") {
			args = append(args, quote(dependency))
		}
	}
	if len(args) == 0 {
		return s, false
	}
	python := t.findPython()
	installer := "python -m pip install --disable-pip-version-check "
	if python.isWithoutPip() && child.OnPath("uv") {
		installer = "uv pip install "
	}
	s.command = installer + strings.Join(args, " ")
	return s, python.interpreter != ""
}

// requirementsIn returns the content of a requirements file, and of the files that it names with -r or -c.
func requirementsIn(folder, name string) []string {
	text := read(folder, name)
	texts := []string{text}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) > 1 && slices.Contains([]string{"-r", "-c", "--requirement", "--constraint"}, words[0]) {
			texts = append(texts, read(folder, words[1]))
		}
	}
	return texts
}

// declaredDependencies lists the dependencies in a folder's pyproject.toml, with the optional ones.
func declaredDependencies(folder string) []string {
	var file struct {
		Project struct {
			Dependencies []string
			Optional     map[string][]string `toml:"optional-dependencies"`
		}
	}
	if toml.Unmarshal([]byte(read(folder, pyproject)), &file) != nil {
		return nil
	}
	all := file.Project.Dependencies
	for _, extra := range slices.Sorted(maps.Keys(file.Project.Optional)) {
		all = append(all, file.Project.Optional[extra]...)
	}
	return all
}
