package program

import (
	"cmp"
	"regexp"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const otherMachine = "ComputerName|Cn CimSession"

// processCmdlets look up, start and stop processes, services and the machine.
var processCmdlets = []cmdlet{
	{name: "get-process gps ps", positional: "Name|ProcessName", switches: "IncludeUserName",
		values: "Id|PID " + otherMachine, unless: otherMachine, do: func(c *cmd) { c.Out = c.processes("*") }},
	{name: "stop-process spps kill", positional: "Id|InputObject", switches: "Force PassThru",
		values: "Name|ProcessName", do: stopProcess},
	{name: "get-ciminstance gcim get-wmiobject gwmi", positional: "ClassName", values: "Filter " + otherMachine,
		unless: otherMachine, do: getInstance},
	{name: "remove-ciminstance remove-wmiobject", positional: "Id|InputObject", do: stopProcess},
	{name: "invoke-cimmethod", positional: "Id|InputObject", values: "MethodName|Name", do: invokeMethod},
	{name: "start-process saps start", positional: "FilePath ArgumentList|Args",
		switches: "Wait NoNewWindow|nnw PassThru LoadUserProfile UseNewEnvironment",
		values:   "WorkingDirectory RedirectStandardOutput|RSO RedirectStandardError|RSE", do: startProcess},
	{name: "get-service gsv", positional: "Name|DisplayName", values: otherMachine, unless: otherMachine,
		do: getService},
	{name: "stop-service spsv restart-service suspend-service", positional: "Name|DisplayName|InputObject",
		switches: "Force NoWait PassThru", do: stopService},
	{name: "restart-computer stop-computer", positional: "ComputerName|Cn", switches: "Force Wait", do: stopComputer},
}

// processes stands for those that a cmdlet names, or for those that the wildcard otherwise does.
func (c *cmd) processes(otherwise string) string {
	found, names := c.all("Id"), c.all("Name")
	if !c.Has("Id Name") {
		names = []string{otherwise}
	}
	for _, name := range names {
		if name != "" && call.Known(name) {
			found = append(found, c.tag(origin{processes: &call.Processes{Filters: []call.Filter{imageName(name)}}}))
		}
	}
	return cmp.Or(printed(found...), UnknownLine)
}

// imageName selects processes by a wildcard, as Windows does: in any case, and with or without .exe.
func imageName(wildcard string) call.Filter {
	pattern := fromWildcard(strings.TrimSuffix(strings.ToLower(wildcard), ".exe")) + `(\.exe)?`
	return refine(call.Filter{On: call.ByName, Pattern: pattern}, true, true)
}

func fromWildcard(wildcard string) string {
	return strings.ReplaceAll(strings.ReplaceAll(regexp.QuoteMeta(wildcard), `\*`, ".*"), `\?`, ".")
}

func stopProcess(c *cmd) {
	targets := c.stdin
	if c.Has("Id Name") {
		targets = c.processes("")
	}
	for _, target := range list.Lines(targets) {
		c.signalPID(target)
	}
}

func invokeMethod(c *cmd) {
	if strings.EqualFold(c.Value("MethodName"), "terminate") {
		stopProcess(c)
	}
}

func getInstance(c *cmd) {
	if strings.EqualFold(c.Value("ClassName"), "win32_process") {
		c.Out = c.query(c.Value("Filter"))
	}
}

// query stands for the processes that a WQL condition selects, such as: name='node.exe' and commandline like '%x%'.
func (c *cmd) query(condition string) string {
	found := printed(c.tag(origin{processes: &call.Processes{}}))
	if condition == "" {
		return found
	}
	for term := range strings.SplitSeq(strings.ToLower(strings.Trim(condition, "()")), " and ") {
		property, value, isEqual := strings.Cut(term, "=")
		if !isEqual {
			property, value, _ = strings.Cut(strings.ReplaceAll(term, "%", "*"), " like ")
		}
		value = strings.Trim(value, `'" `)
		if strings.ContainsAny(value, `'"`) { // there is more to it, such as an "or"
			return UnknownLine
		}
		found = c.Where(found, strings.TrimSpace(property), "-like", []string{value})
	}
	return found
}

// Where is the items whose property compares so with any of the values. A comparison that is not understood
// leaves only some of them, and of processes none that is known, so that it never selects too much.
func (p Process) Where(items, property, operator string, values []string) string {
	var out strings.Builder
	for _, item := range list.Lines(items) {
		c := cmd{Process: p, Result: Result{Out: someLines(item)}}
		if o := p.originOf(item); o.processes != nil {
			c.narrow(o, strings.ToLower(property), operator, values)
		}
		p.Join(&out, c.Out)
	}
	return out.String()
}

func (c *cmd) narrow(o origin, property, operator string, values []string) {
	isID := list.Has("id processid", property)
	switch {
	case isID && operator == "-ne" && list.First(values) == ShellPID: // the shell is no ancestor of the hook
		c.Out = printed(c.tag(o))
	case isID && list.Has("-eq -like -in", operator) && len(o.processes.Filters) == 0:
		c.Out = printed(values...)
	default:
		if filter, ok := comparison(property, operator, values); ok {
			c.printProcesses(o, func(p *call.Processes) { p.Filters = append(p.Filters, filter) })
		}
	}
}

func comparison(property, operator string, values []string) (call.Filter, bool) {
	filter := call.Filter{On: call.ByName, Invert: list.Has("-ne -notin -notlike -notmatch", operator)}
	if property == "commandline" {
		filter.On = call.ByCommandLine
	}
	var choices []string
	for _, value := range values {
		switch {
		case list.Has("-match -notmatch", operator):
			choices = append(choices, "(?i:"+value+")")
		case filter.On == call.ByName:
			choices = append(choices, imageName(value).Pattern)
		default:
			choices = append(choices, "(?i:^"+fromWildcard(value)+"$)")
		}
	}
	filter.Pattern = strings.Join(choices, "|")
	isUnderstood := list.Has("name processname commandline", property) &&
		(filter.Invert || list.Has("-eq -in -like -match", operator))
	return filter, isUnderstood && len(values) > 0 && call.Known(filter.Pattern)
}

func startProcess(c *cmd) {
	c.write(call.Replace, c.files("RedirectStandardOutput RedirectStandardError")...)
	if c.Has("WorkingDirectory") {
		c.Dir = c.Chdir(c.FileName(c.Value("WorkingDirectory")))
	}
	c.run(append(c.files("FilePath"), splitLine(strings.Join(c.all("ArgumentList"), " "))...)...)
	c.Result = UnknownResult()
}

func getService(c *cmd) {
	var found []string
	for _, name := range c.all("Name") {
		found = append(found, c.tag(origin{service: &call.Service{Manager: call.WindowsService, Name: name}}))
	}
	c.Out = cmp.Or(printed(found...), UnknownLine)
}

func stopService(c *cmd) {
	for _, name := range append(c.all("Name"), list.Lines(c.stdin)...) {
		if service := c.originOf(name).service; service != nil {
			name = service.Name
		}
		c.stop(call.WindowsService, name)
	}
}

func stopComputer(c *cmd) {
	if !c.Has("ComputerName") || anyOf("localhost . 127.0.0.1", c.all("ComputerName")) {
		stopsMachine(c)
	}
}
