package shell

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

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

const pgrepValues = "-d -g -G -P -s -t -u -U -F -r --delimiter --pgroup --group --parent --session --terminal --euid --uid --pidfile --runstates --signal"

// harmlessSignals end no process.
const harmlessSignals = "0 CONT 18 CHLD 17 URG 23 WINCH 28 INFO"

const signalNames = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STOP TSTP TTIN TTOU XCPU PWR SYS " + harmlessSignals

func signalName(text string) string { return strings.TrimPrefix(strings.ToUpper(text), "SIG") }

func isSignal(arg string) bool {
	name, ok := strings.CutPrefix(arg, "-")
	return ok && (isNumber(name) || inList(signalNames, signalName(name)))
}

// ends reports whether a signal is known to end or stop a process. No signal means TERM.
func ends(signal string) bool { return known(signal) && !inList(harmlessSignals, signalName(signal)) }

func (c *cmd) signal(targets call.Processes) {
	if !c.sc.remote {
		c.a.Effects.Signals = append(c.a.Effects.Signals, call.Signal{Targets: targets, Later: c.sc.later})
	}
}

func kill(c *cmd) {
	args, signal := c.args, ""
	switch option := first(args); {
	case inList("-s -n --signal", option):
		signal, args = first(args[1:]), from(args, 2)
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
	o := c.a.originOf(number)
	if o.file != "" {
		if path.Base(o.file) == "gateway.pid" && strings.Contains(o.file, "hermes") {
			o.service = &call.Service{Manager: call.Hermes}
		} else {
			number = strings.TrimSpace(c.a.read(o.file))
		}
	}
	pid, err := strconv.Atoi(number)
	switch {
	case o.processes != nil:
		c.signal(*o.processes)
	case o.service != nil:
		c.a.operateOn(c.sc, *o.service)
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
func (c *cmd) parseWithSignal(values string) (signal string) {
	if i := slices.IndexFunc(c.args, isSignal); i >= 0 {
		signal, c.args = c.args[i][1:], slices.Delete(slices.Clone(c.args), i, i+1)
	}
	c.operands, c.row = nil, &row{values: values}
	c.parse()
	return cmp.Or(signal, c.value("--signal"))
}

func pkill(c *cmd) {
	if !ends(c.parseWithSignal(pgrepValues)) || c.has("-h --help -V --version") {
		return
	}
	if c.has("-F --pidfile") {
		c.signalPID(c.input(c.all("-F --pidfile")))
	} else if targets, ok := c.pgrepTargets(); ok {
		c.signal(targets)
	}
}

func pgrep(c *cmd) {
	if targets, ok := c.pgrepTargets(); ok {
		o := origin{processes: &targets}
		if c.has("-a --list-full") {
			o.row = call.ByRow
		} else if c.has("-l --list-name") {
			o.row = call.ByShortRow
		}
		c.out = printed(c.a.tag(o))
	}
}

// pgrepTargets reports false when the selection is empty, or depends on something unknown.
func (c *cmd) pgrepTargets() (call.Processes, bool) {
	p := call.Processes{Users: commaList(c.all("-u -U --euid --uid")), Newest: c.has("-n --newest"), Oldest: c.has("-o --oldest")}
	var ok [3]bool
	p.Parents, ok[0] = numbers(c.all("-P --parent"))
	p.Groups, ok[1] = numbers(c.all("-g --pgroup"))
	p.Sessions, ok[2] = numbers(c.all("-s --session"))
	if len(c.operands) == 1 {
		filter := call.Filter{On: call.ByName, Pattern: fromExtended(c.operands[0]), Invert: c.has("-v --inverse")}
		if c.has("-f --full") {
			filter.On = call.ByCommandLine
		}
		p.Filters = []call.Filter{refine(filter, c.has("-x --exact"), c.has("-i --ignore-case"))}
	}
	selects := len(p.Filters)+len(p.Users)+len(p.Parents)+len(p.Groups)+len(p.Sessions) > 0
	return p, selects && ok == [3]bool{true, true, true} && len(c.operands) <= 1 && known(first(c.operands)) &&
		!c.has("-t -G -F -r -A -O --terminal --group --pidfile --runstates --ignore-ancestors --older --cgroup --ns")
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

func numbers(values []string) ([]int, bool) {
	var found []int
	for _, text := range commaList(values) {
		n, err := strconv.Atoi(text)
		if err != nil || n == 0 {
			return nil, false
		}
		found = append(found, n)
	}
	return found, true
}

// named selects the processes with exactly that name, of which Linux keeps 15 bytes.
func named(name string, anyCase bool) call.Filter {
	const nameLength = 15
	if name = path.Base(name); len(name) > nameLength {
		return refine(call.Filter{On: call.ByProgram, Pattern: regexp.QuoteMeta(name)}, true, anyCase)
	}
	return refine(call.Filter{On: call.ByName, Pattern: regexp.QuoteMeta(name)}, true, anyCase)
}

func killall(c *cmd) {
	signal := c.parseWithSignal("-s -u -o -y -n -t --signal --user --older-than --younger-than")
	if !ends(cmp.Or(signal, c.value("-s"))) || c.has("-l --list -V --version --help -o -y -t --older-than --younger-than") {
		return
	}
	users, anyCase := c.all("-u --user"), c.has("-I --ignore-case")
	if len(c.operands) == 0 && len(users) > 0 {
		c.signal(call.Processes{Users: users})
	}
	for _, name := range c.operands {
		filter := named(name, anyCase)
		if c.has("-r --regexp -m") {
			filter = refine(call.Filter{On: call.ByName, Pattern: fromExtended(name)}, false, anyCase)
		}
		if known(name) {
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
			tags = append(tags, c.a.tag(origin{processes: &call.Processes{Filters: []call.Filter{filter}, Newest: c.has("-s")}}))
		}
	}
	c.out = printed(tags...)
}

func lsof(c *cmd) {
	if name := c.value("-c"); name != "" && len(c.operands) == 0 {
		filter := call.Filter{On: call.ByName, Pattern: "^" + regexp.QuoteMeta(name)}
		c.out = printed(c.a.tag(origin{processes: &call.Processes{Filters: []call.Filter{filter}}}))
	}
}

func ps(c *cmd) {
	bsd := first(c.operands)
	columns := strings.Join(c.all("-o --format"), ",")
	if strings.HasSuffix(bsd, "o") {
		columns = last(c.operands)
	}
	p := call.Processes{Users: commaList(c.all("-u -U --user"))}
	if slices.Equal(p.Users, []string{"x"}) { // ps -aux
		p.Users, bsd = nil, "aux"
	}
	o := origin{processes: &p, row: call.ByShortRow}
	if columns == "" && (bsd != "" || c.has("-f -F -x")) || strings.Contains(columns, "args") || strings.Contains(columns, "cmd") || strings.Contains(columns, "command") {
		o.row = call.ByRow
	}
	switch {
	case strings.HasPrefix(columns, "ppid") && (c.value("-p") == shellPID || last(c.operands) == shellPID):
		p.Host = true
	case c.has("-C"):
		p.Filters = []call.Filter{named(c.value("-C"), false)}
	case c.has("-p -t -g -G --pid --ppid --sort"), len(p.Users) == 0 && !c.has("-e -A -a -x") && !strings.ContainsAny(bsd, "ax"):
		return
	}
	c.out = printed(c.a.tag(o))
}
