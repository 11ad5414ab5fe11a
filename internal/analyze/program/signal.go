package program

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// processTools look processes up and signal them.
var processTools = []row{
	{name: "kill", raw: true, do: kill},
	{name: "pkill", raw: true, do: pkill},
	{name: "killall", raw: true, do: killall},
	{name: "killall5", do: func(c *cmd) { c.addSignal(call.Processes{}) }},
	{name: "pgrep", values: pgrepValues, unless: "-c --count", do: pgrep},
	{name: "pidof", values: "-o", unless: "-o", do: pidof},
	{name: "ps", values: "-o -p -u -U -C -t -g -G --format --pid --ppid --user --sort", do: ps},
	{name: "lsof", values: "-c -p -u", when: "-t", unless: "-i", do: lsof},
}

const pgrepValues = "-d -g -G -P -s -t -u -U -F -r " +
	"--delimiter --pgroup --group --parent --session --terminal --euid --uid --pidfile --runstates --signal"

// harmlessSignals are the signals that end no process, by name and by their numbers on Linux.
const harmlessSignals = "0 CONT 18 CHLD 17 URG 23 WINCH 28 INFO"

const signalNames = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STOP TSTP TTIN TTOU " +
	"XCPU PWR SYS " + harmlessSignals

func signalName(text string) string { return strings.TrimPrefix(strings.ToUpper(text), "SIG") }

// isSignal reports whether an argument names a signal, as -9, -KILL and -SIGKILL do.
func isSignal(arg string) bool {
	name, ok := strings.CutPrefix(arg, "-")
	return ok && (IsNumber(name) || list.Has(signalNames, signalName(name)))
}

// isFatalSignal reports whether a signal is known to end or stop a process. The empty string means the default,
// TERM.
func isFatalSignal(signal string) bool {
	return call.Known(signal) && !list.Has(harmlessSignals, signalName(signal))
}

// addSignal records a fatal signal to processes on this machine.
func (c *cmd) addSignal(buildTargets call.Processes) {
	if !c.Remote {
		c.Effects.Signals = append(c.Effects.Signals, call.Signal{Targets: buildTargets, Later: c.Later})
	}
}

// kill reads its arguments itself, since -9 is a signal in first place and a process group after that.
func kill(c *cmd) {
	args, signal := c.args, ""
	switch option := list.First(args); {
	case list.Has("-s -n --signal", option):
		signal, args = list.First(args[1:]), list.From(args, 2)
	case isSignal(option) || strings.HasPrefix(option, "--signal="):
		signal, args = strings.TrimPrefix(option[1:], "-signal="), args[1:]
	case option != "--" && strings.HasPrefix(option, "-"):
		return // a listing, or an unknown signal
	}
	if !isFatalSignal(signal) {
		return
	}
	for _, arg := range args {
		for pid := range strings.FieldsSeq(arg) {
			c.signalPID(pid)
		}
	}
}

// signalPID records a signal to one operand of kill: a pid, a negated process group, or a tag that stands for
// processes, for a service or for the content of a pid file.
func (c *cmd) signalPID(text string) {
	number, isGroup := strings.CutPrefix(text, "-")
	o := c.originOf(number)
	if o.file != "" {
		// The pid file of the Hermes gateway stands for that service, whichever pid it holds.
		if path.Base(o.file) == "gateway.pid" && strings.Contains(o.file, "hermes") {
			o.service = &call.Service{Manager: call.Hermes}
		} else {
			number = strings.TrimSpace(c.readScript(o.file))
		}
	}
	pid, err := strconv.Atoi(number)
	switch {
	case o.processes != nil:
		c.addSignal(*o.processes)
	case o.service != nil:
		c.addService(*o.service)
	// 0 means the shell's own process group, which hosts keep apart from theirs.
	case err != nil || pid <= 0:
	// -1 means every process that the user may signal.
	case isGroup && pid == 1:
		c.addSignal(call.Processes{})
	case isGroup:
		c.addSignal(call.Processes{Groups: []int{pid}})
	default:
		c.addSignal(call.Processes{PIDs: []int{pid}})
	}
}

// parseWithSignal parses arguments among which a signal may stand as an option, and returns that signal.
func (c *cmd) parseWithSignal(values string) string {
	args, signal := c.args, ""
	if i := slices.IndexFunc(args, isSignal); i >= 0 {
		signal = args[i][1:]
		args = slices.Concat(args[:i], args[i+1:])
	}
	c.reparse(args, &row{values: values})
	return cmp.Or(signal, c.Value("--signal"))
}

func pkill(c *cmd) {
	if !isFatalSignal(c.parseWithSignal(pgrepValues)) || c.Has("-h --help -V --version") {
		return
	}
	if c.Has("-F --pidfile") {
		c.signalPID(c.input(c.All("-F --pidfile")...))
	} else if buildTargets, ok := c.pgrepTargets(); ok {
		c.addSignal(buildTargets)
	}
}

func pgrep(c *cmd) {
	if buildTargets, ok := c.pgrepTargets(); ok {
		o := origin{processes: &buildTargets}
		listsAll := c.Has("-a --list-full")
		if c.rules().MacOS { // There -a is about ancestors.
			listsAll = c.Has("-l") && c.Has("-f")
		}
		if listsAll {
			o.row = call.ByRow
		} else if c.Has("-l --list-name") {
			o.row = call.ByShortRow
		}
		c.Out = asLines(c.tag(o))
	}
}

// pgrepTargets returns the processes that the arguments of pgrep or pkill select. It reports false if they select
// nothing, or depend on something that is not known.
func (c *cmd) pgrepTargets() (call.Processes, bool) {
	const notFollowed = "-t -G -F -r -A -O --terminal --group --pidfile --runstates --ignore-ancestors --older " +
		"--cgroup --ns"
	p := call.Processes{
		Users:    commaList(c.All("-u -U --euid --uid")),
		Parents:  parseIDs(c.All("-P --parent")),
		Groups:   parseIDs(c.All("-g --pgroup")),
		Sessions: parseIDs(c.All("-s --session")),
		Newest:   c.Has("-n --newest"),
		Oldest:   c.Has("-o --oldest"),
	}
	p.SparesAncestors = c.rules().MacOS && !c.Has("-a") && !c.Detached && !c.Later
	ids := slices.Concat(p.Parents, p.Groups, p.Sessions)
	if c.Has(notFollowed) || slices.Contains(ids, 0) || len(c.operands) > 1 || !call.Known(list.First(c.operands)) {
		return p, false
	}
	if len(c.operands) == 1 {
		filter := call.Filter{On: call.ByName, Pattern: fromExtended(c.operands[0]), Invert: c.Has("-v --inverse")}
		if c.Has("-f --full") {
			filter.On = call.ByCommandLine
		}
		p.Filters = []call.Filter{withMatchOptions(filter, c.Has("-x --exact"), c.Has("-i --ignore-case"))}
	}
	return p, len(p.Filters)+len(p.Users)+len(ids) > 0
}

// withMatchOptions makes a filter's pattern match only the whole text if exact is set, and ignore case if anyCase
// is set.
func withMatchOptions(f call.Filter, exact, anyCase bool) call.Filter {
	if exact {
		f.Pattern = "^(?:" + f.Pattern + ")$"
	}
	if anyCase {
		f.Pattern = "(?i)" + f.Pattern
	}
	return f
}

func commaList(values []string) []string {
	return strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' })
}

// parseIDs returns the ids in lists such as "1,2". An unknown id becomes 0. So does pgrep's own 0, which means the
// caller's id and so is not known either.
func parseIDs(values []string) []int {
	var found []int
	for _, text := range commaList(values) {
		n, _ := strconv.Atoi(text)
		found = append(found, n)
	}
	return found
}

// exactNameFilter returns a filter for the processes with exactly that name. Linux keeps only 15 bytes of a
// process's name, so a longer one is compared with the program's file.
func exactNameFilter(name string, anyCase bool) call.Filter {
	const nameLength = 15
	name = path.Base(name)
	filter := call.Filter{On: call.ByName, Pattern: regexp.QuoteMeta(name)}
	if len(name) > nameLength {
		filter.On = call.ByProgram
	}
	return withMatchOptions(filter, true, anyCase)
}

// killall signals the processes with each of the names. With only --user, it signals all of that user's processes.
func killall(c *cmd) {
	signal := c.parseWithSignal("-s -u -o -y -n -t --signal --user --older-than --younger-than")
	if !isFatalSignal(cmp.Or(signal, c.Value("-s"))) ||
		c.Has("-l --list -V --version --help -o -y -t --older-than --younger-than") {
		return
	}
	users := c.All("-u --user")
	anyCase := c.Has("-I --ignore-case")
	if len(c.operands) == 0 && len(users) > 0 {
		c.addSignal(call.Processes{Users: users})
	}
	for _, name := range c.operands {
		filter := exactNameFilter(name, anyCase)
		if c.Has("-r --regexp -m") {
			filter = withMatchOptions(call.Filter{On: call.ByName, Pattern: fromExtended(name)}, false, anyCase)
		}
		if call.Known(name) {
			c.addSignal(call.Processes{Users: users, Filters: []call.Filter{filter}})
		}
	}
}

// pidof prints two tags for each name, since pidof matches both a process's name and its program's file.
func pidof(c *cmd) {
	var tags []string
	for _, name := range c.operands {
		byProgram := exactNameFilter(name, false)
		byProgram.On = call.ByProgram
		for _, filter := range []call.Filter{exactNameFilter(name, false), byProgram} {
			found := call.Processes{Filters: []call.Filter{filter}, Newest: c.Has("-s")}
			tags = append(tags, c.tag(origin{processes: &found}))
		}
	}
	c.Out = asLines(tags...)
}

// lsof follows "lsof -t -c NAME", which prints the pids of the processes whose names start with NAME.
func lsof(c *cmd) {
	if name := c.Value("-c"); name != "" && len(c.operands) == 0 {
		filter := call.Filter{On: call.ByName, Pattern: "^" + regexp.QuoteMeta(name)}
		c.Out = asLines(c.tag(origin{processes: &call.Processes{Filters: []call.Filter{filter}}}))
	}
}

// ps prints a tag for the processes that it lists, and notes whether their lines show the whole command. If the
// selection is not understood, the output stays unknown.
func ps(c *cmd) {
	// BSD-style options have no dash, as in "ps aux", and so are parsed as an operand.
	bsd := list.First(c.operands)
	columns := strings.Join(c.All("-o --format"), ",")
	if strings.HasSuffix(bsd, "o") {
		columns = list.Last(c.operands)
	}
	p := call.Processes{Users: commaList(c.All("-u -U --user"))}
	// ps takes "-aux" for "aux", and not for the processes of a user named x.
	if slices.Equal(p.Users, []string{"x"}) {
		p.Users, bsd = nil, "aux"
	}
	o := origin{processes: &p, row: call.ByShortRow}
	isLongFormat := columns == "" && (bsd != "" || c.Has("-f -F -x"))
	if isLongFormat || containsAny(columns, "args cmd command") {
		o.row = call.ByRow
	}
	listsOnlyTerminal := len(p.Users) == 0 && !c.Has("-e -A -a -x") && !strings.ContainsAny(bsd, "ax")
	switch {
	// "ps -o ppid= -p $$" prints the pid of the shell's parent.
	case strings.HasPrefix(columns, "ppid") && (c.Value("-p") == ShellPID || list.Last(c.operands) == ShellPID):
		p.Host = true
	case c.Has("-C"):
		p.Filters = []call.Filter{exactNameFilter(c.Value("-C"), false)}
	case c.Has("-p -t -g -G --pid --ppid --sort"), listsOnlyTerminal:
		return
	}
	c.Out = asLines(c.tag(o))
}
