package agent

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/host"
	"loopguard/internal/sys/child"
)

// Allow is what the user lets a worker run. With neither All nor Only, the worker gets the shell if the hook can be
// shown to be on, and otherwise only Verify and Commands.
type Allow struct {
	All      bool // the shell, even unguarded
	Only     bool // just Verify and Commands
	Commands []string
	Verify   string
}

// Access is what a worker really gets, given what the user allows and what its host can enforce.
type Access struct {
	Shell    bool     // it may run any command
	Guarded  bool     // the hook is on
	Commands []string // without the shell, it may run those that start with one of these
	// Why says in short why it is unguarded or limited, or what the catch is, and how to change that.
	Why string
}

// Access works out what a worker that starts in dir, in the workspace root, would get.
func (a Agent) Access(root, dir string, allow Allow) Access {
	if a.builtin == nil {
		return Access{Shell: true, Why: "a command is guarded only by a hook that its own host loads"}
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(root, dir)
	}
	d := a.builtin
	unguarded := a.whyUnguarded(dir)
	access := Access{Guarded: unguarded == ""}
	access.Shell = !allow.Only && (allow.All || access.Guarded)
	caveat := d.catch
	switch {
	case d.ownLimits != "" && (!access.Shell || !access.Guarded):
		access.Shell, caveat = true, d.ownLimits
	case !access.Shell && d.shellOrNone:
		caveat = a.builtin.Title + " cannot be kept to a list of commands"
	case !access.Shell:
		access.Commands, caveat = allowedPrefixes(allow, d.nameablePrefix)
	}
	if !access.Shell && !allow.Only {
		unguarded += ", or pass --allow all"
	}
	access.Why = strings.Join(slices.DeleteFunc([]string{caveat, unguarded}, isEmpty), "; ")
	return access
}

func isEmpty(text string) bool { return text == "" }

// whyUnguarded says why the hook cannot be shown to be on for a worker in dir, and how to change that. It returns "" if
// the hook is on.
func (a Agent) whyUnguarded(dir string) string {
	if !a.builtin.takesHook {
		return "only an installed hook can guard it: loopguard install --host " + a.builtin.Name
	}
	if os.Getenv("LOOPGUARD_OFF") == "1" {
		return "LOOPGUARD_OFF=1 keeps the hook off; unset it"
	}
	binary := findHook()
	if binary == "" {
		return "loopguard is neither beside run_loop nor on PATH; install it"
	}
	site := host.Site{Host: a.builtin.Host, Dir: dir}
	if why := a.builtin.whyNoHook(site, a.args); why != "" {
		return why
	}
	installed, needed := "", false
	if find := a.builtin.findInstalledHook; find != nil {
		installed, needed = find(site)
	}
	if needed && (installed == "" || !deniesSample(launch{Site: site}, installed)) {
		install := "loopguard install --user --host " + a.builtin.Name
		return "here only an installed hook that it trusts can guard it; run " + install
	}
	if !needed && !deniesSample(launch{Site: site, binary: binary}, "") {
		return binary + " did not deny a sample edit; install the one that came with run_loop"
	}
	return ""
}

// findHook returns the path of loopguard, or "". It prefers the binary beside this one, which is of the same version.
func findHook() string {
	const name = "loopguard"
	self, _ := os.Executable() // without it there is still PATH
	self, _ = filepath.EvalSymlinks(self)
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	return ""
}

// deniesSample reports whether a hook denies a sample edit and leaves a trace. It runs the installed line if one is
// given, and else the line that l would give the host.
func deniesSample(l launch, installed string) bool {
	dir, err := os.MkdirTemp("", "loopguard-trace")
	if err != nil {
		return false
	}
	defer os.RemoveAll(dir)
	l.privateDir = dir
	trace := host.TraceIn(dir)
	hook := child.Shell(cmp.Or(installed, l.hookLine()))
	reply, err := host.RunSample(l.Host, hook, host.TraceVariable+"="+string(trace))
	return err == nil && strings.Contains(reply, "Blocked") && trace.Exists()
}
