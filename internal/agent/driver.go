package agent

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
)

// driver is how a host is run as one of a loop's agents. None is started with its permission checks off.
type driver struct {
	*host.Host
	Signs []string // variables that it sets for the commands that it runs

	TakesHook   bool // for one run, whether or not one is installed
	ReportsCost bool
	// Unnarrowed says what limits a writer instead, where it cannot be kept to a list of commands.
	Unnarrowed string
	// ShellOrNone means that a writer has the whole shell, or runs no command at all.
	ShellOrNone bool
	// Widen is the start of a command that its rules can name, where they cannot name all of it.
	Widen func(words []string) []string
	// What a person does about a failure.
	LoginFix, AccountFix, TrustFix string

	always               []string // arguments
	writer, reader, last func(*launch)

	// These keep a hook for one run from being called, beside what keeps every hook off.
	offFlags  []string
	hooksOff  func(host.Site) string
	installed func(host.Site) (line string, needed bool)

	read       func(event gjson.Result, s *stream) (understood bool)
	readStderr func(line string, s *stream)
	end        func(exit int, stderr string, s *stream)
}

// drivers lists the built-in agents in order of preference. A host comes after any whose variables it copies.
var drivers = []*driver{
	&claudeDriver, &codexDriver, &geminiDriver, &copilotDriver, &qwenDriver, &openCodeDriver,
	&antigravityDriver, &piDriver, &kiloDriver, &droidDriver, &clineDriver, &hermesDriver,
}

// Names lists the built-in agents, in order of preference.
func Names() (names []string) {
	for _, d := range drivers {
		names = append(names, d.Name)
	}
	return names
}

// driverNamed finds a built-in agent by its name or its program. It returns nil if there is none.
func driverNamed(name string) *driver {
	for _, d := range drivers {
		if name == d.CLI || name == d.Name {
			return d
		}
	}
	return nil
}

// whyNoHook says why the host would not run a hook that it is given for one run, and how to change that.
// It is "" if nothing stands in the way. args are the user's extra arguments.
func (d *driver) whyNoHook(s host.Site, args []string) string {
	for _, arg := range args {
		if flag, _, _ := strings.Cut(arg, "="); slices.Contains(d.offFlags, flag) {
			return flag + " keeps the hook off; take it out of [agents." + s.Host.Name + "] args"
		}
	}
	if why := s.HooksOff(); why != "" || d.hooksOff == nil {
		return why
	}
	return d.hooksOff(s)
}

// installedHook reports whether an installed hook has to guard the run, because a hook for one run cannot be given
// or would do harm here. line is the command that the host would run before each tool, or "" if there is none.
func (d *driver) installedHook(s host.Site) (line string, needed bool) {
	if d.installed == nil {
		return "", false
	}
	return d.installed(s)
}
