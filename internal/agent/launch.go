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

// launch is one start of a host: what is wanted, and then the arguments and variables that bring it about.
type launch struct {
	host.Site
	driver *driver
	Prompt string
	Model  string
	Origin string  // the user's workspace, if Dir is in a worktree of it that run_loop has made
	Budget float64 // in dollars, or 0 for none
	// Scratch is a folder for files that the host reads as it starts. Private is one of this
	// start's own, out of the reach of what the agent does to its workspace.
	Scratch, Private string

	MayWrite bool
	// The rest is for a writer.
	Shell    bool     // it may run any command
	Commands []string // or else those that start with one of these
	Binary   string   // the loopguard to give it as a hook, if any
	Extra    []string // the user's arguments

	args, env []string
	err       error
}

// Command writes the files that the host needs, and returns its command line and the variables to add.
func (l launch) Command() (argv, env []string, err error) {
	h := l.driver
	l.add(h.CLI)
	l.add(h.always...)
	if l.Model != "" {
		l.add("--model", l.Model)
	}
	if l.MayWrite {
		l.apply(h.writer)
		l.add(l.Extra...)
	} else {
		l.apply(h.reader)
	}
	l.apply(h.last)
	return l.args, l.env, l.err
}

func (l *launch) apply(part func(*launch)) {
	if part != nil {
		part(l)
	}
}

func (l *launch) add(args ...string) { l.args = append(l.args, args...) }

func (l *launch) set(variable, value string) { l.env = append(l.env, variable+"="+value) }

func (l *launch) check(err error) { l.err = errors.Join(l.err, err) }

// write makes a file in the private folder, and returns its path.
func (l *launch) write(name, content string) string {
	path := filepath.Join(l.Private, name)
	l.check(store.WriteFile(path, []byte(content), 0o600))
	return path
}

// linkAll fills each of the folders in ours with links to what it has in theirs.
func (l *launch) linkAll(theirs, ours string, folders ...string) {
	for _, folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(theirs, folder)) // the user may have no such folder
		for _, entry := range entries {
			l.link(theirs, ours, filepath.Join(folder, entry.Name()))
		}
	}
}

func (l *launch) link(theirs, ours, name string) {
	target, link := filepath.Join(theirs, name), filepath.Join(ours, name)
	if workspace.Exists(target) && !workspace.Exists(link) {
		l.check(os.Symlink(target, link))
	}
}

// HookArgs are the arguments of the hook for this start. They differ from those of an
// installed hook, so that a host runs both, and the hook can tell which of them a call came by.
func (l *launch) HookArgs() []string {
	return []string{"hook", "--host", l.Host.Name, host.TraceFlag, string(host.TraceIn(paths.Short(l.Private)))}
}

// HookLine is that hook as a shell command. Like an installed one, it passes if the binary has gone.
func (l *launch) HookLine() string {
	words := slices.Concat([]string{paths.Short(l.Binary)}, l.HookArgs())
	if runtime.GOOS == "windows" { // hosts differ in their shells there, and so in their quotes: it must need none
		return filepath.ToSlash(strings.Join(words, " "))
	}
	for i, word := range words {
		words[i] = host.ShellQuote(word)
	}
	return "test -x " + words[0] + " || exit 0; exec " + strings.Join(words, " ")
}

// hooks is the JSON object that sets the hook on each of the events.
func (l *launch) hooks(events ...string) string {
	entry := fmt.Sprintf(l.Host.Setup.Entry, rawjson.Quote(l.HookLine()))
	if l.Host.Setup.Format == host.Grouped {
		entry = rawjson.ObjectOf("hooks", "["+entry+"]")
	}
	var members []string
	for _, event := range events {
		members = append(members, event, "["+entry+"]")
	}
	return rawjson.ObjectOf(members...)
}

// rules spells what a writer may run: whole for the shell, or else each command between before and after.
func (l *launch) rules(flag, whole, before, after string) {
	if l.Shell {
		l.add(flag, whole)
		return
	}
	for _, command := range l.Commands {
		l.add(flag, before+command+after)
	}
}

// plugin is that module for one run.
func (l *launch) plugin() string { return l.Host.Plugin(l.Binary, l.HookArgs()) }
