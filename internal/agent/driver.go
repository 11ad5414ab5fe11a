package agent

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
)

// driver knows how to run one host headless, as an agent of a loop. No driver switches a host's permission checks off.
type driver struct {
	*host.Host
	envSigns []string // variables that the host sets for the commands that it runs

	takesHook   bool // run_loop can give it a hook for one run, or prove that an installed one is on
	reportsCost bool
	// ownLimits is set for a host that cannot be kept to a list of commands. It tells the user what limits it instead.
	ownLimits string
	// catch is what a user should know of a worker that is guarded and has the shell, if anything.
	catch string
	// shellOrNone means that a writer either has the whole shell or runs no command at all.
	shellOrNone bool
	// nameablePrefix, if set, cuts a command down to the part that the host's allow rules can name.
	nameablePrefix func(words []string) []string
	// folderFlag is the flag that lets the host read a folder beside the one that it starts in, if it needs one.
	folderFlag string
	// These tell a person what to do about each class of failure.
	loginFix, accountFix, trustFix string
	// projectSettings lists the files and folders of a project that hold the host's rules and hooks, beyond those that
	// install knows. A task's checkout gets a copy of each that is not committed.
	projectSettings []string
	// passOnTrust is set for a host that has folder trust. It is called for a start in a task's checkout.
	passOnTrust func(*launch)

	// The command line starts with args. Then setUpWriter or setUpReader adds to it, and then setUpLast, if set.
	args                                []string
	setUpWriter, setUpReader, setUpLast func(*launch)

	// hookOffFlags and hooksOff find what would keep the run's hook off, beyond what host.Site.HooksOff knows.
	hookOffFlags []string
	hooksOff     func(host.Site) string
	// findInstalledHook is set for a host that may need an installed hook, because a hook for one run cannot be
	// given or would do harm. line is the command that the host would run before each tool, or "" if there is none.
	findInstalledHook func(host.Site) (line string, needed bool)

	// firmRefusal is a part of the words with which the host refuses a call that no setting can allow, and
	// firmRefusalFix is what a person can do then.
	firmRefusal, firmRefusalFix string

	// Each of these may be nil. Without readEvent, all of stdout is the answer.
	readEvent  func(event gjson.Result, s *stream) (understood bool)
	readStderr func(line string, s *stream)
	readExit   func(exit int, stderr string, s *stream)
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
		if flag, _, _ := strings.Cut(arg, "="); slices.Contains(d.hookOffFlags, flag) {
			return flag + " keeps the hook off; take it out of [agents." + s.Host.Name + "] args"
		}
	}
	if why := s.HooksOff(); why != "" || d.hooksOff == nil {
		return why
	}
	return d.hooksOff(s)
}
