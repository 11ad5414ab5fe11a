// Package program works out what a program would do with its arguments, without running it.
//
// What each program does is a row in one of the tables. Any text may be partly call.Unknown.
// The package knows no shell's syntax and touches nothing: it is handed a Shell and a Disk.
package program

import (
	"errors"
	"slices"

	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

const (
	// MaxText bounds a script, and the output of a command.
	MaxText = 1 << 20
	// MaxDepth bounds the nesting of commands, blocks and substitutions.
	MaxDepth = 200
	// MaxRounds is how many items of a loop are followed.
	MaxRounds = 256
	// maxWork bounds the total size of the values that an analysis makes. Each step counts as stepCost bytes more.
	// Callers count a string in a slice as 16 bytes, the size of its header.
	maxWork  = 64 << 20
	stepCost = 64
)

var (
	// ErrTooDeep reports text that is nested deeper than MaxDepth.
	ErrTooDeep = errors.New("shell text is nested deeper than 200 levels")
	errTooMuch = errors.New("shell text is too much work to follow to its end")
)

// Disk is the file system as it is before the call runs.
type Disk interface {
	// Resolve follows the symlinks in a path.
	Resolve(path string) string
	// Root returns the top of the repository that holds dir, or dir itself if there is none.
	Root(dir string) string
	Exists(path string) bool
	IsDir(path string) bool
	// HoldsFiles reports whether there is any file in or below dir.
	HoldsFiles(dir string) bool
	// Script returns a file's text, or "" if the file is missing, binary or not regular. It fails only if the file
	// is longer than MaxText.
	Script(file string) (string, error)
	// Readings returns the text of a scheduled job's script, as a list of one. Unlike Script it reads a binary file
	// too, and puts a NUL for each run of bytes that is not UTF-8.
	Readings(file string) ([]string, error)
}

// Walker follows text in a new shell. If the text is a file's, args are that file's path and its arguments.
type Walker func(p Process, text string, args []string, stdin string) (Result, error)

// World is all that an analysis knows beyond the call itself.
type World struct {
	Disk  Disk
	Paths paths.Rules
	// Posix is a POSIX shell in which nothing has been set.
	Posix      Shell
	PowerShell Walker
	UID        int
	// Getenv reads the environment that the agent's shell is taken to start with.
	Getenv func(name string) (string, bool)
	// IsProjectScript reports whether a script belongs to the project. Its writes are then not recorded.
	IsProjectScript func(path string) bool
	// IsAgent reports whether a program is an agent's host, which takes a prompt.
	IsAgent func(program string) bool
	// OutOfTime reports whether the analysis must stop.
	OutOfTime func() bool
}

// Analysis is what all the processes of one call share.
type Analysis struct {
	World
	Effects call.Effects
	// Problems says what was not followed, and why.
	Problems []error

	tables     [][]row
	cmdlets    [3][]cmdlet
	methods    []method
	rows       map[string][]*row // the rows of each program that has been looked up
	origins    []origin          // indexed by the tags in unknown texts
	written    map[string]string // the text that earlier commands put in files
	scripts    map[string]string // the scripts that were read from disk
	attempted  map[resource]bool // the databases, volumes and so on that earlier commands tried to make
	created    []resource        // those that are sure to be new, if the command being followed runs at all
	newFolders map[string]bool   // the folders that earlier commands made
	git        gitHistory
	following  []string // the scripts and functions being followed
	depth      int      // how many calls of Enter await their Leave
	work       int      // the bytes spent, out of maxWork
	steps      int      // the calls of Spend
	spent      error    // why the analysis gave up, if it has
}

// Start begins an analysis, and returns its first process.
func Start(world World, dir string) Process {
	if world.Paths.Windows {
		world.Getenv = withHome(world.Getenv, world.Paths.Home)
	}
	a := &Analysis{World: world, rows: map[string][]*row{}, written: map[string]string{}, scripts: map[string]string{}}
	a.attempted, a.newFolders = map[resource]bool{}, map[string]bool{}
	// The rows' functions look rows up, so a package-level list of the tables would be an initialisation cycle.
	a.tables = [][]row{
		textTools, fileTools, editors, archivers, gitCommands, formatters, packageManagers, wrappers, interpreters,
		processTools, serviceManagers, schedulers, loopCommands, gitDangers, gitDiscards, datastores, frameworks,
		diskTools, containerTools, cloudServices, remotes, scaffolders, generators, taskRunners, environments,
		downloaders, windowsTools, publishers, apiClients,
	}
	a.cmdlets, a.methods = [3][]cmdlet{fileCmdlets, textCmdlets, processCmdlets}, methods
	return Process{Analysis: a, Shell: world.Posix, Dir: world.Paths.Slash(dir)}
}

// withHome wraps getenv so that an empty HOME gives the home folder. Windows sets only USERPROFILE, and Git Bash
// fills HOME in.
func withHome(getenv func(string) (string, bool), home string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, set := getenv(name)
		if name == "HOME" && value == "" && home != "" {
			return home, true
		}
		return value, set
	}
}

// Problem records why something could not be followed. It ignores nil, and keeps only the first few errors.
func (a *Analysis) Problem(err error) {
	const most = 3
	if err != nil && len(a.Problems) < most && !slices.Contains(a.Problems, err) {
		a.Problems = append(a.Problems, err)
	}
}

// giveUp stops the analysis. Only the first reason is kept.
func (a *Analysis) giveUp(err error) {
	if a.spent == nil {
		a.spent = err
		a.Problem(err)
	}
}

// Spent reports whether the analysis has given up.
func (a *Analysis) Spent() bool { return a.spent != nil }

// Spend accounts for one step that handles size bytes, and reports whether the analysis may go on.
func (a *Analysis) Spend(size int) bool {
	if a.Spent() {
		return false
	}
	a.work += stepCost + size
	a.steps++
	checksClock := a.steps%64 == 0 || size > MaxText // one step may be the parsing of a long text
	if a.work > maxWork || checksClock && a.OutOfTime() {
		a.giveUp(errTooMuch)
	}
	return !a.Spent()
}

// Enter goes one level down and reports whether the analysis may go on. Either way, Leave must follow.
func (a *Analysis) Enter() bool {
	a.depth++
	if a.depth > MaxDepth {
		a.giveUp(ErrTooDeep)
	}
	return a.Spend(0)
}

// Leave undoes one call of Enter.
func (a *Analysis) Leave() { a.depth-- }

// Once calls follow, unless the named script or function is being followed already. That ends recursion, in which a
// second round would find nothing new.
func (a *Analysis) Once(name string, follow func() Result) Result {
	if slices.Contains(a.following, name) {
		return UnknownResult()
	}
	a.following = append(a.following, name)
	defer func() { a.following = a.following[:len(a.following)-1] }()
	return follow()
}
