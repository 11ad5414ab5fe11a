package setup

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"loopguard/internal/workspace"
)

// python is the user's Python environment, and the checkout's venv that stands in for it.
type python struct {
	trees
	userVenv    string // "" if the user has none, and installs into the interpreter itself
	interpreter string // the user's; "" if there are no packages of theirs to build on
	own         string // the checkout's venv; "" if the checkout needs none
}

// findPython decides where the checkout's venv goes, and which of the user's environments it builds on: the active
// venv, or else the project's, or else the interpreter on PATH.
func (t trees) findPython() python {
	p := python{trees: t}
	project, isManaged := t.pythonProject()
	candidates := []string{os.Getenv("VIRTUAL_ENV")}
	for _, folder := range slices.Backward(t.folders()) {
		users := t.inUsers(folder)
		candidates = append(candidates, filepath.Join(users, ownVenv), filepath.Join(users, "venv"))
	}
	if i := slices.IndexFunc(candidates, isVenv); i >= 0 {
		p.userVenv = workspace.Resolve(candidates[i])
		p.interpreter = interpreterOf(p.userVenv)
		// A verify command may name the venv by its path, so the checkout's is in the same folder as the user's.
		if folder, _ := t.inCheckout(filepath.Dir(candidates[i])); slices.Contains(t.folders(), folder) && !isManaged {
			project = folder
		}
		project = cmp.Or(project, t.root)
	} else if project != "" && !isManaged { // a manager makes the venv itself, with the project's version of Python
		if p.interpreter = interpreterOnPath(); p.interpreter == "" {
			return p
		}
	}
	if project != "" {
		p.own = filepath.Join(project, ownVenv)
	}
	return p
}

// pythonProject returns the folder of the Python project that dir is in, or "". It also reports whether a manager such
// as uv keeps the project's venv.
func (t trees) pythonProject() (project string, isManaged bool) {
	for _, folder := range slices.Backward(t.folders()) {
		if _, found := t.pick(pythonManagers, folder); found {
			return folder, true
		}
		if project == "" && (has(folder, pyproject, "setup.py", "setup.cfg") || has(folder, requirementsFiles...)) {
			project = folder
		}
	}
	return project, false
}

// isVenv reports whether dir is a venv whose interpreter is still there.
func isVenv(dir string) bool {
	if !filepath.IsAbs(dir) || !has(dir, "pyvenv.cfg") {
		return false
	}
	_, err := os.Stat(interpreterOf(dir))
	return err == nil
}

func scriptsOf(venv string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(venv, "Scripts")
	}
	return filepath.Join(venv, "bin")
}

func interpreterOf(venv string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(scriptsOf(venv), "python.exe")
	}
	return filepath.Join(scriptsOf(venv), "python")
}

func interpreterOnPath() string {
	for _, name := range []string{"python3", "python"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// isWithoutPip reports whether the user has a venv with no pip in it, as uv makes them.
func (p python) isWithoutPip() bool {
	return p.userVenv != "" && !has(scriptsOf(p.userVenv), "pip", "pip.exe")
}

// isolatePython gives the checkout its venv, if it needs one.
func (t trees) isolatePython() (python, error) {
	p := t.findPython()
	if p.own == "" {
		return p, nil
	}
	if info, err := os.Lstat(p.own); err == nil && info.Mode().IsRegular() {
		// To virtualenvwrapper and others, .venv is a file with the name of an environment.
		p.own += "-loopguard"
	}
	if err := errors.Join(t.exclude(filepath.Base(p.own)+"/"), t.exclude("*.egg-info/")); err != nil {
		return p, err
	}
	if p.isUsers(p.own) {
		if err := t.removeUntracked(p.own); err != nil {
			return p, err
		}
	}
	if p.interpreter == "" {
		return p, nil
	}
	err := p.overlay()
	if errors.Is(err, errNoPython) && p.userVenv == "" {
		// What is on PATH may be a stub that offers to install Python, and then verify does not use it either.
		return python{trees: t}, nil
	}
	if err != nil {
		return p, err
	}
	return p, p.linkUsersName()
}

// isUsers reports whether a venv in the checkout is a link to one of the user's, or a copy whose scripts run theirs.
func (p python) isUsers(venv string) bool {
	if !workspace.Exists(venv) {
		return false
	}
	// The checkout's path may end in the user's, as ".../app" does in "/app".
	activate := strings.ReplaceAll(read(scriptsOf(venv), "activate"), venv, "")
	isCopy := strings.Contains(activate, p.inUsers(venv)) || p.userVenv != "" && strings.Contains(activate, p.userVenv)
	return isCopy || workspace.Resolve(venv) != venv
}

// linkUsersName makes the checkout's venv answer to the path that the user's has in their tree, as in the verify
// command "venv/bin/pytest".
func (p python) linkUsersName() error {
	alias, isInTree := p.inCheckout(p.userVenv)
	if !isInTree || alias == p.own || workspace.Resolve(alias) == p.own || runtime.GOOS == "windows" {
		return nil
	}
	if p.isUsers(alias) {
		if err := p.removeUntracked(alias); err != nil {
			return err
		}
	}
	if workspace.Exists(alias) || !workspace.IsDir(filepath.Dir(alias)) {
		return nil
	}
	name, _ := workspace.Relative(p.root, alias)
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
	if err := p.exclude("/" + literal); err != nil {
		return err
	}
	return os.Symlink(p.own, alias)
}

// redirect returns what stands in the checkout for a path in the user's venv or tree. Any other path stays as it is.
func (p python) redirect(path string) string {
	if p.userVenv != "" && filepath.IsAbs(path) {
		// The last link is not followed, because a venv's interpreter is a link that leads out of it.
		for _, resolved := range []string{workspace.ResolveEntry(path), workspace.Resolve(path)} {
			if name, isInVenv := workspace.Relative(p.userVenv, resolved); isInVenv {
				return filepath.Join(p.own, name)
			}
		}
	}
	own, _ := p.inCheckout(path)
	return own
}

// activate adds the variables that send each installer to the checkout's venv.
func (p python) activate(env *Env) {
	if p.own == "" {
		return
	}
	active := p.own
	if p.interpreter == "" {
		active = "" // Poetry would fail on a venv that it has yet to make.
	}
	env.change("VIRTUAL_ENV", active)
	env.change("UV_PROJECT_ENVIRONMENT", p.own)
	env.change("UV_PYTHON", p.redirect(os.Getenv("UV_PYTHON")))
	env.change("POETRY_VIRTUALENVS_IN_PROJECT", "true")
	env.change("PIPENV_VENV_IN_PROJECT", "1")
	for _, name := range []string{"UV_SYSTEM_PYTHON", "PIP_USER", "PIP_PYTHON"} {
		env.change(name, "")
	}
}
