package program

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// Shell is the shell that started a process. Through it a program reads its
// variables and runs commands of its own, none of which changes that shell.
type Shell interface {
	// Variable is the value that p sees, and whether it is seen to be set.
	Variable(p Process, name string) (value string, set bool)
	// With is the shell with one more variable set.
	With(name, value string) Shell
	// Command follows argv in p: a builtin by itself, and anything else with p.Exec.
	Command(p Process, argv []string, stdin string) Result
	// Script follows POSIX shell text in p, as far as it parses. args are its $0, $1 and so on.
	Script(p Process, text string, args []string, stdin string) (Result, error)
}

// Dialect is the shell that a POSIX text is meant for. bash and zsh differ in their syntax, and in what a variable
// expands to.
type Dialect int8

// The dialects. A text for AnyShell is read as bash would, unless it is plainly meant for zsh.
const (
	AnyShell Dialect = iota
	Bash
	Zsh
)

// DialectOf returns the dialect of a shell that is given by its name or its path.
func DialectOf(shell string) Dialect {
	switch path.Base(shell) {
	case "zsh":
		return Zsh
	case "sh", "bash", "dash", "ksh", "ash":
		return Bash
	}
	return AnyShell
}

// Process describes where, when and for whom a command runs. It is passed by value, so a change to a copy, such as
// to its Dir, does not reach the parent. All copies share one Analysis.
type Process struct {
	*Analysis
	Shell     Shell
	Dialect   Dialect // of the shell text that it reads
	Dir       string
	WrongDir  WrongDir
	By        *call.Command // the command being followed
	InProject bool          // this is one of the project's own scripts
	InRelease bool          // that script is named for a release, so what it publishes counts all the same
	Later     bool          // this is a scheduled job
	Remote    bool          // this is another machine, or a container
	Live      bool          // that machine, or the database in hand, is named as being in production
	Detached  bool          // the process may outlive its shell, and then no longer descends from the host
	// InPackageScript means that this is the text of a script in package.json. InProject is set too.
	InPackageScript bool
}

// variable returns a variable's value, which is unknown if the variable is not known to be set.
func (p Process) variable(name string) string {
	value, _ := p.Shell.Variable(p, name)
	return value
}

// variableOr returns a variable's value, or fallback if it is empty or not known to be set.
func (p Process) variableOr(name, fallback string) string {
	if value, set := p.Shell.Variable(p, name); set && value != "" {
		return value
	}
	return fallback
}

// Path makes name absolute. The result starts with call.Unknown if not even the start of the path is known.
func (p Process) Path(name string) string {
	switch {
	case name == "" || strings.HasPrefix(name, unknown):
		return unknown
	// The shell has already expanded each tilde that means home, so this one is a file's name.
	case name == "~":
		name = "./~"
	}
	return p.rules().Join(p.Dir, name)
}

// rules returns the path rules of the machine that p runs on. Another machine is taken not to run Windows.
func (p Process) rules() paths.Rules {
	if p.Remote {
		return paths.Rules{Home: call.RemoteHome}
	}
	return p.Paths
}

// Chdir returns the folder that cd would go to, and does not change p. Like cd, it resolves ".." in the text of the
// path, without following symlinks.
func (p Process) Chdir(to string) string {
	// Only what was typed can be a glob, and not even that if a folder has that very name.
	if some := SomeMatch(to); some != to && !p.Disk.IsDir(p.Path(to)) {
		to = some
	}
	dir := p.Path(to)
	if !paths.IsAbs(dir) || !call.Known(dir) && strings.Contains(dir, "..") {
		return unknown
	}
	return paths.Clean(dir)
}

// Note records that argv runs, and returns the record. Store the record in By, so that later effects name the
// command that causes them.
func (p Process) Note(argv []string) *call.Command {
	words := []string{strings.TrimSuffix(path.Base(argv[0]), ".exe")}
	// A rule for "git push" must find it behind git's own options.
	if subcommand, ok := strings.CutPrefix(argv[0], "git-"); ok {
		words = []string{"git", subcommand}
	}
	command := &call.Command{Words: append(words, argv[1:]...), Program: argv[0], Dir: p.Dir, By: p.By}
	if !p.InProject {
		p.Effects.Commands = append(p.Effects.Commands, command)
	}
	return command
}

// Write records a write to an absolute path. If the path is wholly unknown, only the operation is recorded.
func (p Process) Write(w call.Write) {
	if !paths.IsAbs(w.Path) {
		p.addUnplaced(call.Unplaced{Op: w.Op})
	}
	if !paths.IsAbs(w.Path) || isStream(w.Path) || !p.Spend(len(w.Path)) {
		return
	}
	// A letter written to this file reboots or halts Linux.
	if w.Path == "/proc/sysrq-trigger" {
		p.addService(call.Service{Manager: call.Machine})
	}
	w.Remote, w.Later, w.By = p.Remote, p.Later, p.By
	switch {
	case !p.InProject:
		p.Effects.Writes = append(p.Effects.Writes, w)
	case p.InPackageScript && w.Op != call.Create && w.Op != call.Metadata: // Every build makes folders and sets modes.
		p.Effects.ScriptWrites = append(p.Effects.ScriptWrites, w)
	}
}

// addUnplaced records that the call destroys some file whose path is known only at run time.
func (p Process) addUnplaced(u call.Unplaced) {
	isHereAndNow := !p.Remote && !p.Later
	if call.Known(p.Dir) {
		u.Dir = p.Dir
	}
	isNew := !slices.Contains(p.Effects.Unplaced, u)
	if u.Op.Destroys() && isHereAndNow && !p.InProject && isNew && p.Spend(len(u.Dir)) {
		p.Effects.Unplaced = append(p.Effects.Unplaced, u)
	}
}

// Destroy records a destructive effect other than a write.
func (p Process) Destroy(key call.Key) { p.addDanger(call.Danger{Key: key}) }

// addDanger records a danger. On another machine its place is dropped, since the guard would look it up on this
// one.
func (p Process) addDanger(d call.Danger) {
	if p.Remote {
		d.Place = ""
	}
	d.By = p.By
	if !p.InProject || p.InRelease && d.Key == call.Publish {
		p.Effects.Dangers = append(p.Effects.Dangers, d)
	}
}

// addService records that the command stops, starts or restarts a service on this machine. Unlike a write, this
// counts in the project's own scripts too.
func (p Process) addService(s call.Service) {
	s.Later = p.Later
	if !p.Remote && call.Known(s.Name) && p.Spend(len(s.Name)) {
		p.Effects.Services = append(p.Effects.Services, s)
	}
}
