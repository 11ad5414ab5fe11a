package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

const (
	// overlayFile is the record of an overlay, in the checkout's venv.
	overlayFile = "loopguard.json"
	// buildingFile is in the checkout's venv until the venv is whole.
	buildingFile = "loopguard.building"
	// pathFile comes first among the .pth files, because the others import from the folders that it adds.
	pathFile = "00-loopguard.pth"
	// noBytecode is a line of a .pth file. Without it, Python would add __pycache__ folders to the user's packages. It
	// would also trust the bytecode of an earlier task, for a file of the same size and the same second.
	noBytecode = "import sys; sys.dont_write_bytecode = True"
)

// askLayout is a Python program that prints a layout.
const askLayout = `
import json, os, site, sys, sysconfig
sites = site.getsitepackages()
scripts = [sysconfig.get_path("scripts"), os.path.dirname(sys.executable)]
if site.ENABLE_USER_SITE:
    sites.append(site.getusersitepackages())
    scripts.insert(0, os.path.join(site.getuserbase(), "bin"))
sites = [path for path in sys.path if path in sites]
print("\n" + json.dumps({"executable": sys.executable, "sites": sites, "scripts": scripts}))
`

var errNoPython = errors.New("the interpreter failed")

// layout is where an interpreter keeps its packages and their scripts. In each list, an earlier folder hides a later.
type layout struct {
	Executable string   `json:"executable"`
	Sites      []string `json:"sites"`
	Scripts    []string `json:"scripts"`
}

// overlay is a venv that holds no packages at first, and imports the user's. Installers treat those as outside the
// venv: they put a new version in front of one, and never change or remove it.
type overlay struct {
	Interpreter string `json:"interpreter"`
	User        layout `json:"user"`
	Own         layout `json:"own"`
	Stamp       string `json:"stamp"` // of the user's folders, when their paths and scripts were copied
}

// overlay makes the checkout's venv, or brings it up to date with what the user has installed since.
func (p python) overlay() error {
	file := filepath.Join(p.own, overlayFile)
	o, err := store.Load[overlay](file)
	if err != nil && isVenv(p.own) && !has(p.own, buildingFile) {
		return nil // A tool has replaced the venv, as uv does for another version of Python, and has filled it.
	}
	if err != nil || o.Interpreter != p.interpreter || o.Own.Executable != interpreterOf(p.own) || !isVenv(p.own) {
		if o, err = p.makeVenv(); err != nil {
			return err
		}
	}
	stamp := o.User.stamp()
	if stamp == o.Stamp {
		return nil
	}
	o.Stamp = stamp
	if err := errors.Join(p.copyPaths(o), p.copyScripts(o)); err != nil {
		return err
	}
	if err := store.Save(file, o, 0o644); err != nil {
		return err
	}
	return store.Remove(filepath.Join(p.own, buildingFile))
}

// makeVenv replaces the checkout's venv with an empty one.
func (p python) makeVenv() (o overlay, err error) {
	o.Interpreter = p.interpreter
	if workspace.Exists(p.own) {
		if err := p.removeUntracked(p.own); err != nil {
			return o, err
		}
	}
	if o.User, err = p.layoutOf(p.interpreter); err != nil {
		return o, err
	}
	if err := store.WriteFile(filepath.Join(p.own, buildingFile), nil, 0o644); err != nil {
		return o, err
	}
	// Tools that read .gitignore, and not git's other rules, then leave the venv alone too.
	if err := store.WriteFile(filepath.Join(p.own, ".gitignore"), []byte("*\n"), 0o644); err != nil {
		return o, err
	}
	if _, err := p.runPython(o.User.Executable, "-m", "venv", "--without-pip", p.own); err != nil {
		return o, err
	}
	o.Own, err = p.layoutOf(interpreterOf(p.own))
	if err == nil && (len(o.Own.Sites) == 0 || !workspace.Contains(p.own, workspace.Resolve(o.Own.Sites[0]))) {
		err = fmt.Errorf("%s has no folder for packages", p.own)
	}
	return o, err
}

func (p python) layoutOf(interpreter string) (l layout, err error) {
	out, err := p.runPython(interpreter, "-c", askLayout)
	if err != nil {
		return l, err
	}
	lines := strings.Split(strings.TrimSpace(out), "\n") // A .pth file may have printed something first.
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &l); err != nil {
		return l, fmt.Errorf("%w: %s: %w", errNoPython, interpreter, err)
	}
	l.Scripts = slices.Compact(l.Scripts)
	return l, nil
}

// runPython runs an interpreter so that it writes no bytecode, and imports nothing from the project. It runs in the
// checkout's git folder, from where pyenv still finds the project's .python-version.
func (p python) runPython(interpreter string, args ...string) (string, error) {
	stderr := child.Tail{Limit: 1024}
	cmd := exec.Command(interpreter, append([]string{"-B", "-E"}, args...)...)
	cmd.Dir, cmd.Stderr = workspace.GitDir(p.root), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s: %s (%w)", errNoPython, interpreter, strings.TrimSpace(stderr.String()), err)
	}
	return string(out), nil
}

// stamp returns a text that changes when a package is installed or removed, which changes the time of its folder.
func (l layout) stamp() string {
	var times []string
	for _, folder := range slices.Concat(l.Sites, l.Scripts) {
		if info, err := os.Stat(folder); err == nil {
			times = append(times, info.ModTime().UTC().String())
		}
	}
	return store.Digest(times...)
}
