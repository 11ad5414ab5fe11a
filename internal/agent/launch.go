package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/sys/paths"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// launch is one start of a host. Its fields say what is wanted, and a driver calls its methods to add the
// arguments, variables and files that bring that about.
type launch struct {
	host.Site
	driver *driver
	prompt string
	model  string
	origin string  // the user's workspace, if Dir is in a checkout of it that run_loop has made
	budget float64 // in dollars, or 0 for none
	// scratch is a folder in the workspace, for files that the host reads only as it starts.
	scratch string
	// readable is a folder that the host must be able to read, or "".
	readable string
	// privateDir is this start's own folder, out of the reach of what the agent does to its workspace.
	privateDir string

	mayWrite bool
	// The rest applies only to a writer.
	hasShell bool     // it may run any command
	commands []string // without the shell, it may run the commands that start with one of these
	verify   string   // the verify command
	binary   string   // the loopguard to give it as a hook, or "" for no hook
	userArgs []string // the user's arguments

	// These are built up by the driver.
	args, env []string
	err       error
}

// commandLine writes the files that the host needs, and returns its arguments and the variables to add.
func (l launch) commandLine() (argv, env []string, err error) {
	d := l.driver
	l.addArgs(d.CLI)
	l.addArgs(d.args...)
	if l.model != "" {
		l.addArgs("--model", l.model)
	}
	if l.readable != "" && d.folderFlag != "" {
		l.addArgs(d.folderFlag + "=" + l.readable)
	}
	if l.origin != "" && d.passOnTrust != nil {
		d.passOnTrust(&l)
	}
	if l.mayWrite {
		d.setUpWriter(&l)
		l.addArgs(l.userArgs...)
	} else {
		d.setUpReader(&l)
	}
	if d.setUpLast != nil {
		d.setUpLast(&l)
	}
	return l.args, l.env, l.err
}

func (l *launch) addArgs(args ...string) { l.args = append(l.args, args...) }

func (l *launch) setEnv(variable, value string) { l.env = append(l.env, variable+"="+value) }

// addError records an error for commandLine to return, so that a driver need not check each step.
func (l *launch) addError(err error) { l.err = errors.Join(l.err, err) }

// writePrivate makes a file in the private folder, and returns its path.
func (l *launch) writePrivate(name, content string) string {
	path := filepath.Join(l.privateDir, name)
	l.addError(store.WriteFile(path, []byte(content), 0o600))
	return path
}

// linkAll fills each of the folders below ours with links to the entries of the same folder below theirs.
func (l *launch) linkAll(theirs, ours string, folders ...string) {
	for _, folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(theirs, folder)) // the user may have no such folder
		for _, entry := range entries {
			l.link(theirs, ours, filepath.Join(folder, entry.Name()))
		}
	}
}

// link links ours/name to theirs/name, unless the first is there already or the second is missing.
func (l *launch) link(theirs, ours, name string) {
	target, link := filepath.Join(theirs, name), filepath.Join(ours, name)
	if workspace.Exists(target) && !workspace.Exists(link) {
		l.addError(os.Symlink(target, link))
	}
}

// hookArgs returns the arguments of the hook for this start. They differ from those of an installed hook, so that a
// host runs both, and the hook can tell which of the two a call came by.
func (l *launch) hookArgs() []string {
	return []string{"hook", "--host", l.Host.Name, host.TraceFlag, string(host.TraceIn(paths.Short(l.privateDir)))}
}

// hookLine returns the hook for this start as a shell command. Like an installed line, it passes if the binary has
// gone.
func (l *launch) hookLine() string {
	words := slices.Concat([]string{paths.Short(l.binary)}, l.hookArgs())
	if runtime.GOOS == "windows" {
		// Hosts use different shells on Windows, so the line has short paths, which need no quotes.
		return filepath.ToSlash(strings.Join(words, " "))
	}
	for i, word := range words {
		words[i] = host.ShellQuote(word)
	}
	return "test -x " + words[0] + " || exit 0; exec " + strings.Join(words, " ")
}

// hooksJSON returns the JSON object that sets the hook on each of the events.
func (l *launch) hooksJSON(events ...string) string {
	entry := fmt.Sprintf(l.Host.Setup.Entry, rawjson.Quote(l.hookLine()))
	if l.Host.Setup.Format == host.Grouped {
		entry = rawjson.ObjectOf("hooks", "["+entry+"]")
	}
	var members []string
	for _, event := range events {
		members = append(members, event, "["+entry+"]")
	}
	return rawjson.ObjectOf(members...)
}

// allowCommands adds flag once for each thing that a writer may run. Its value is whole for the whole shell, and
// otherwise each allowed command between before and after.
func (l *launch) allowCommands(flag, whole, before, after string) {
	if l.hasShell {
		l.addArgs(flag, whole)
		return
	}
	for _, command := range l.commands {
		l.addArgs(flag, before+command+after)
	}
}

// plugin returns the source of the JavaScript plugin that calls the hook for this start.
func (l *launch) plugin() string { return l.Host.Plugin(l.binary, l.hookArgs()) }
