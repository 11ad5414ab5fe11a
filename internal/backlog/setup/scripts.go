package setup

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// shellStart is how installers begin a Python script when the interpreter's path does not fit a "#!" line. The shell
// runs the second line, and Python reads the second and third as a string.
const shellStart = "#!/bin/sh\n'''exec' "

// copyScripts gives the checkout's venv the user's console scripts. A script such as pytest names its interpreter in
// its first line, so the user's own would import from the user's tree whatever the environment says.
func (p python) copyScripts(o overlay) error {
	for _, folder := range slices.Backward(o.User.Scripts) {
		entries, _ := os.ReadDir(folder) // The folder for "pip install --user" is often missing.
		for _, entry := range entries {
			if isPartOfVenv(entry.Name()) {
				continue
			}
			script := p.ownScript(filepath.Join(folder, entry.Name()), o)
			if script == "" {
				continue
			}
			if err := put(filepath.Join(scriptsOf(p.own), entry.Name()), script, 0o755); err != nil {
				return err
			}
		}
	}
	return nil
}

// isPartOfVenv reports whether a file among the scripts is an interpreter, or activates its venv.
func isPartOfVenv(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".exe")
	isInterpreter := slices.Contains([]string{"python", "pythonw", "pypy"}, strings.TrimRight(name, "0123456789.t"))
	return isInterpreter || strings.HasPrefix(name, "activate") || strings.HasPrefix(name, "deactivate")
}

// ownScript returns what stands in the checkout's venv for one of the user's programs, or "" if nothing does.
func (p python) ownScript(path string, o overlay) string {
	start := startOf(path)
	switch {
	case start == "":
		return ""
	case runtime.GOOS == "windows": // The "#!" line is in the middle of a launcher.
		return strings.Replace(read(path), o.User.Executable, o.Own.Executable, 1)
	case p.isRunBy(start, o.User):
		return withInterpreter(read(path), o.Own.Executable)
	case p.userVenv != "":
		// This is a program such as ruff. A link would do, but an installer might write through it.
		return "#!/bin/sh\nexec " + quote(p.source(path)) + " \"$@\"\n"
	}
	return ""
}

// startOf returns the first bytes of a file, which are enough to hold its interpreter's path.
func startOf(path string) string {
	file, _, err := store.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1024))
	return string(start)
}

// isRunBy reports whether a script that begins with start is run by the user's interpreter.
func (p python) isRunBy(start string, user layout) bool {
	line, _, _ := strings.Cut(strings.TrimPrefix(start, shellStart), "\n")
	if !strings.HasPrefix(start, "#!") || !strings.Contains(line, "python") && !strings.Contains(line, "pypy") {
		return false
	}
	// Outside a venv, the folder also holds the scripts of other interpreters, such as those that pipx installs.
	program, _, _ := strings.Cut(strings.TrimLeft(line, `#!"' `), " ")
	folder := workspace.Resolve(filepath.Dir(user.Executable))
	return p.userVenv != "" || filepath.IsAbs(program) && workspace.Resolve(filepath.Dir(program)) == folder
}

// withInterpreter returns a Python script with another interpreter.
func withInterpreter(script, interpreter string) string {
	headerLines := 1
	if strings.HasPrefix(script, shellStart) {
		headerLines = 3
	}
	parts := strings.SplitAfterN(script, "\n", headerLines+1)
	body := parts[len(parts)-1]
	const longestLine = 127 // on older kernels
	if line := "#!" + interpreter; len(line) <= longestLine && !strings.ContainsAny(line, " \t") {
		return line + "\n" + body
	}
	return shellStart + quote(interpreter) + " \"$0\" \"$@\"\n' '''\n" + body
}
