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
	{name: "killall5", do: func(c *cmd) { c.signal(call.Processes{}) }},
	{name: "pgrep", values: pgrepValues, unless: "-c --count", do: pgrep},
	{name: "pidof", values: "-o", unless: "-o", do: pidof},
	{name: "ps", values: "-o -p -u -U -C -t -g -G --format --pid --ppid --user --sort", do: ps},
	{name: "lsof", values: "-c -p -u", when: "-t", unless: "-i", do: lsof},
}

const pgrepValues = "-d -g -G -P -s -t -u -U -F -r " +
	"--delimiter --pgroup --group --parent --session --terminal --euid --uid --pidfile --runstates --signal"

// harmlessSignals end no process.
const harmlessSignals = "0 CONT 18 CHLD 17 URG 23 WINCH 28 INFO"

const signalNames = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STOP TSTP TTIN TTOU " +
	"XCPU PWR SYS " + harmlessSignals

func signalName(text string) string { return strings.TrimPrefix(strings.ToUpper(text), "SIG") }

func isSignal(arg string) bool {
	name, ok := strings.CutPrefix(arg, "-")
	return ok && (IsNumber(name) || list.Has(signalNames, signalName(name)))
}

// ends reports whether a signal is known to end or stop a process. No signal means TERM.
func ends(signal string) bool {
	return call.Known(signal) && !list.Has(harmlessSignals, signalName(signal))
}

func (c *cmd) signal(targets call.Processes) {
	if !c.Remote {
		c.Effects.Signals = append(c.Effects.Signals, call.Signal{Targets: targets, Later: c.Later})
	}
}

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
	if !ends(signal) {
		return
	}
	for _, arg := range args {
		for pid := range strings.FieldsSeq(arg) {
			c.signalPID(pid)
		}
	}
}

func (c *cmd) signalPID(text string) {
	number, isGroup := strings.CutPrefix(text, "-")
	o := c.originOf(number)
	if o.file != "" {
		if path.Base(o.file) == "gateway.pid" && strings.Contains(o.file, "hermes") {
			o.service = &call.Service{Manager: call.Hermes}
		} else {
			number = strings.TrimSpace(c.read(o.file))
		}
	}
	pid, err := strconv.Atoi(number)
	switch {
	case o.processes != nil:
		c.signal(*o.processes)
	case o.service != nil:
		c.operateOn(*o.service)
	case err != nil || pid <= 0: // 0 is the shell's own group, which hosts keep apart from theirs
	case isGroup && pid == 1:
		c.signal(call.Processes{})
	case isGroup:
		c.signal(call.Processes{Groups: []int{pid}})
	default:
		c.signal(call.Processes{PIDs: []int{pid}})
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
	if !ends(c.parseWithSignal(pgrepValues)) || c.Has("-h --help -V --version") {
		return
	}
	if c.Has("-F --pidfile") {
		c.signalPID(c.input(c.all("-F --pidfile")...))
	} else if targets, ok := c.pgrepTargets(); ok {
		c.signal(targets)
	}
}

func pgrep(c *cmd) {
	if targets, ok := c.pgrepTargets(); ok {
		o := origin{processes: &targets}
		if c.Has("-a --list-full") {
			o.row = call.ByRow
		} else if c.Has("-l --list-name") {
			o.row = call.ByShortRow
		}
		c.Out = printed(c.tag(o))
	}
}

// pgrepTargets reports false when the selection is empty, or depends on something unknown.
func (c *cmd) pgrepTargets() (call.Processes, bool) {
	const notFollowed = "-t -G -F -r -A -O --terminal --group --pidfile --runstates --ignore-ancestors --older " +
		"--cgroup --ns"
	p := call.Processes{
		Users:    commaList(c.all("-u -U --euid --uid")),
		Parents:  numbers(c.all("-P --parent")),
		Groups:   numbers(c.all("-g --pgroup")),
		Sessions: numbers(c.all("-s --session")),
		Newest:   c.Has("-n --newest"),
		Oldest:   c.Has("-o --oldest"),
	}
	ids := slices.Concat(p.Parents, p.Groups, p.Sessions)
	if c.Has(notFollowed) || slices.Contains(ids, 0) || len(c.operands) > 1 || !call.Known(list.First(c.operands)) {
		return p, false
	}
	if len(c.operands) == 1 {
		filter := call.Filter{On: call.ByName, Pattern: fromExtended(c.operands[0]), Invert: c.Has("-v --inverse")}
		if c.Has("-f --full") {
			filter.On = call.ByCommandLine
		}
		p.Filters = []call.Filter{refine(filter, c.Has("-x --exact"), c.Has("-i --ignore-case"))}
	}
	return p, len(p.Filters)+len(p.Users)+len(ids) > 0
}

func refine(f call.Filter, exact, anyCase bool) call.Filter {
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

// numbers gives 0 for an id that is not known, as pgrep's own 0 is not: it means the caller's.
func numbers(values []string) []int {
	var found []int
	for _, text := range commaList(values) {
		n, _ := strconv.Atoi(text)
		found = append(found, n)
	}
	return found
}

// named selects the processes with exactly that name, of which Linux keeps 15 bytes.
func named(name string, anyCase bool) call.Filter {
	const nameLength = 15
	name = path.Base(name)
	filter := call.Filter{On: call.ByName, Pattern: regexp.QuoteMeta(name)}
	if len(name) > nameLength {
		filter.On = call.ByProgram
	}
	return refine(filter, true, anyCase)
}

func killall(c *cmd) {
	signal := c.parseWithSignal("-s -u -o -y -n -t --signal --user --older-than --younger-than")
	if !ends(cmp.Or(signal, c.Value("-s"))) ||
		c.Has("-l --list -V --version --help -o -y -t --older-than --younger-than") {
		return
	}
	users := c.all("-u --user")
	anyCase := c.Has("-I --ignore-case")
	if len(c.operands) == 0 && len(users) > 0 {
		c.signal(call.Processes{Users: users})
	}
	for _, name := range c.operands {
		filter := named(name, anyCase)
		if c.Has("-r --regexp -m") {
			filter = refine(call.Filter{On: call.ByName, Pattern: fromExtended(name)}, false, anyCase)
		}
		if call.Known(name) {
			c.signal(call.Processes{Users: users, Filters: []call.Filter{filter}})
		}
	}
}

func pidof(c *cmd) {
	var tags []string
	for _, name := range c.operands {
		byProgram := named(name, false)
		byProgram.On = call.ByProgram
		for _, filter := range []call.Filter{named(name, false), byProgram} {
			found := call.Processes{Filters: []call.Filter{filter}, Newest: c.Has("-s")}
			tags = append(tags, c.tag(origin{processes: &found}))
		}
	}
	c.Out = printed(tags...)
}

func lsof(c *cmd) {
	if name := c.Value("-c"); name != "" && len(c.operands) == 0 {
		filter := call.Filter{On: call.ByName, Pattern: "^" + regexp.QuoteMeta(name)}
		c.Out = printed(c.tag(origin{processes: &call.Processes{Filters: []call.Filter{filter}}}))
	}
}

func ps(c *cmd) {
	bsd := list.First(c.operands)
	columns := strings.Join(c.all("-o --format"), ",")
	if strings.HasSuffix(bsd, "o") {
		columns = list.Last(c.operands)
	}
	p := call.Processes{Users: commaList(c.all("-u -U --user"))}
	if slices.Equal(p.Users, []string{"x"}) { // ps -aux
		p.Users, bsd = nil, "aux"
	}
	o := origin{processes: &p, row: call.ByShortRow}
	if columns == "" && (bsd != "" || c.Has("-f -F -x")) || containsAny(columns, "args cmd command") {
		o.row = call.ByRow
	}
	switch {
	case strings.HasPrefix(columns, "ppid") && (c.Value("-p") == ShellPID || list.Last(c.operands) == ShellPID):
		p.Host = true
	case c.Has("-C"):
		p.Filters = []call.Filter{named(c.Value("-C"), false)}
	case c.Has("-p -t -g -G --pid --ppid --sort"),
		len(p.Users) == 0 && !c.Has("-e -A -a -x") && !strings.ContainsAny(bsd, "ax"):
		return
	}
	c.Out = printed(c.tag(o))
}
