package program

import (
	"cmp"
	"regexp"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// otherMachine lists the parameters that send a cmdlet to another computer.
const otherMachine = "ComputerName|Cn CimSession"

// processCmdlets look up, start and stop processes, services and the machine.
var processCmdlets = []cmdlet{
	{name: "get-process gps ps", positional: "Name|ProcessName", switches: "IncludeUserName",
		values: "Id|PID " + otherMachine, unless: otherMachine, do: func(c *cmd) { c.Out = c.namedProcesses("*") }},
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

// namedProcesses returns a line for each process that the cmdlet's -Id and -Name select. With neither, the wildcard
// otherwise selects them.
func (c *cmd) namedProcesses(otherwise string) string {
	found, names := c.All("Id"), c.All("Name")
	if !c.Has("Id Name") {
		names = []string{otherwise}
	}
	for _, name := range names {
		if name != "" && call.Known(name) {
			matching := &call.Processes{Filters: []call.Filter{imageNameFilter(name)}}
			found = append(found, c.tag(origin{processes: matching}))
		}
	}
	return cmp.Or(asLines(found...), UnknownLine)
}

// imageNameFilter returns a filter that matches process names as Windows does: by a wildcard, in any case, and with
// or without .exe.
func imageNameFilter(wildcard string) call.Filter {
	pattern := fromWildcard(strings.TrimSuffix(strings.ToLower(wildcard), ".exe")) + `(\.exe)?`
	return withMatchOptions(call.Filter{On: call.ByName, Pattern: pattern}, true, true)
}

// fromWildcard turns a pattern with * and ? into a regular expression.
func fromWildcard(wildcard string) string {
	return strings.ReplaceAll(strings.ReplaceAll(regexp.QuoteMeta(wildcard), `\*`, ".*"), `\?`, ".")
}

// stopProcess signals the processes that -Id or -Name select, or else those that are piped in.
func stopProcess(c *cmd) {
	buildTargets := c.stdin
	if c.Has("Id Name") {
		buildTargets = c.namedProcesses("")
	}
	for _, target := range list.Lines(buildTargets) {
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
		c.Out = c.queryProcesses(c.Value("Filter"))
	}
}

// queryProcesses returns a tagged line for the processes that a WQL condition selects, such as: name='node.exe' and
// commandline like '%x%'. An empty condition selects every process.
func (c *cmd) queryProcesses(condition string) string {
	found := asLines(c.tag(origin{processes: &call.Processes{}}))
	if condition == "" {
		return found
	}
	for term := range strings.SplitSeq(strings.ToLower(strings.Trim(condition, "()")), " and ") {
		property, value, isEqual := strings.Cut(term, "=")
		if !isEqual {
			property, value, _ = strings.Cut(strings.ReplaceAll(term, "%", "*"), " like ")
		}
		value = strings.Trim(value, `'" `)
		// A quote that is left means that the term has more parts, such as an "or".
		if strings.ContainsAny(value, `'"`) {
			return UnknownLine
		}
		found = c.Where(found, strings.TrimSpace(property), "-like", []string{value})
	}
	return found
}

// Where follows Where-Object: it returns the items whose property compares by operator with any of the values. Only
// comparisons of processes are understood. After any other the items are partly unknown, so that a later kill or
// removal is never taken to reach more than it does.
func (p Process) Where(items, property, operator string, values []string) string {
	var out strings.Builder
	for _, item := range list.Lines(items) {
		c := cmd{Process: p, Result: Result{Out: someLines(item)}}
		if o := p.originOf(item); o.processes != nil {
			c.filterProcesses(o, strings.ToLower(property), operator, values)
		}
		p.Join(&out, c.Out)
	}
	return out.String()
}

// filterProcesses prints the processes of o that pass one comparison. It leaves the output alone if the comparison
// is not understood.
func (c *cmd) filterProcesses(o origin, property, operator string, values []string) {
	isID := list.Has("id processid", property)
	switch {
	// Leaving out the shell's own pid changes nothing, since the shell is no ancestor of the hook.
	case isID && operator == "-ne" && list.First(values) == ShellPID:
		c.Out = asLines(c.tag(o))
	case isID && list.Has("-eq -like -in", operator) && len(o.processes.Filters) == 0:
		c.Out = asLines(values...)
	default:
		if filter, ok := comparisonFilter(property, operator, values); ok {
			c.printProcesses(o, func(p *call.Processes) { p.Filters = append(p.Filters, filter) })
		}
	}
}

// comparisonFilter turns a comparison of a process's name or command line into a filter. It reports false for any
// other comparison.
func comparisonFilter(property, operator string, values []string) (call.Filter, bool) {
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
			choices = append(choices, imageNameFilter(value).Pattern)
		default:
			choices = append(choices, "(?i:^"+fromWildcard(value)+"$)")
		}
	}
	filter.Pattern = strings.Join(choices, "|")
	isUnderstood := list.Has("name processname commandline", property) &&
		(filter.Invert || list.Has("-eq -in -like -match", operator))
	return filter, isUnderstood && len(values) > 0 && call.Known(filter.Pattern)
}

// startProcess follows the program that Start-Process runs. PowerShell joins -ArgumentList into one line without
// quoting it, so the line is split again.
func startProcess(c *cmd) {
	c.write(call.Replace, c.pathsOf("RedirectStandardOutput RedirectStandardError")...)
	if c.Has("WorkingDirectory") {
		c.Dir = c.Chdir(c.FileName(c.Value("WorkingDirectory")))
	}
	c.run(append(c.pathsOf("FilePath"), windowsWords(strings.Join(c.All("ArgumentList"), " "))...)...)
	c.Result = UnknownResult()
}

func getService(c *cmd) {
	var found []string
	for _, name := range c.All("Name") {
		found = append(found, c.tag(origin{service: &call.Service{Manager: call.WindowsService, Name: name}}))
	}
	c.Out = cmp.Or(asLines(found...), UnknownLine)
}

// stopService takes its services from -Name, or from the output of Get-Service.
func stopService(c *cmd) {
	for _, name := range append(c.All("Name"), list.Lines(c.stdin)...) {
		if service := c.originOf(name).service; service != nil {
			name = service.Name
		}
		c.stopServices(call.WindowsService, name)
	}
}

func stopComputer(c *cmd) {
	if !c.Has("ComputerName") || anyOf("localhost . 127.0.0.1", c.All("ComputerName")) {
		stopsMachine(c)
	}
}
