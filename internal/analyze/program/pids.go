package program

import (
	"regexp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// This file follows a list of processes down a pipeline, as in ps | grep | awk | xargs kill.
// A step that is not understood makes the list unknown, so that it never selects too much.

// printProcesses prints a tag for a copy of the processes in o, after narrow has changed the copy.
func (c *cmd) printProcesses(o origin, narrow func(*call.Processes)) {
	p := *o.processes
	p.Filters = slices.Clip(p.Filters)
	narrow(&p)
	o.processes = &p
	if c.Spend(64 * len(p.Filters)) {
		c.Out = asLines(c.tag(o))
	}
}

// grepProcesses prints the processes of o whose lines match grep's patterns. It leaves the output unknown if a
// pattern is unknown, or if the lines hold only pids.
func (c *cmd) grepProcesses(o origin, patterns []string) {
	translate := fromBasic
	switch {
	case c.name == "fgrep" || c.Has("-F --fixed-strings"):
		translate = regexp.QuoteMeta
	case c.name != "grep" || c.Has("-E -P --extended-regexp"):
		translate = fromExtended
	}
	var choices []string
	for _, pattern := range patterns {
		// The shell's own pid is in no ancestor's row, so leaving it out changes nothing.
		if !call.Known(pattern) && pattern != ShellPID || o.row == "" {
			return
		}
		choices = append(choices, translate(pattern))
	}
	filter := call.Filter{On: o.row, Pattern: strings.Join(choices, "|"), Invert: c.Has("-v --invert-match")}
	if c.Has("-w --word-regexp") {
		filter.Pattern = `\b(?:` + filter.Pattern + `)\b`
	}
	filter = withMatchOptions(filter, c.Has("-x"), c.Has("-i --ignore-case"))
	c.printProcesses(o, func(p *call.Processes) { p.Filters = append(p.Filters, filter) })
}

// awkColumn follows an awk program of the form "CONDITIONS { print $N }". On a list of processes the conditions
// become filters, and the column is taken to be the pid.
func (c *cmd) awkColumn(program string) {
	brace := strings.LastIndexByte(program, '{')
	action := strings.Trim(program[brace+1:], "}; \n")
	if brace < 0 || !strings.HasPrefix(action, "print") || !IsNumber(strings.TrimLeft(action, "print $")) {
		return
	}
	o := c.originOf(c.stdin)
	if o.processes == nil {
		c.Out = c.column(c.stdin)
		return
	}
	var filters []call.Filter
	for condition := range strings.SplitSeq(program[:brace], "&&") {
		condition = strings.TrimSpace(condition)
		if condition == "" || strings.ReplaceAll(condition, " ", "") == "NR>1" {
			continue
		}
		filter, ok := awkCondition(condition, o.row)
		if !ok {
			return
		}
		filters = append(filters, filter)
	}
	c.printProcesses(o, func(p *call.Processes) { p.Filters = append(p.Filters, filters...) })
}

// awkCondition turns /re/, !/re/, $N ~ /re/, $N !~ /re/ or $N == "text" into a filter, and reports false for
// anything else. The filter applies to the whole line, since it is not known what column N holds.
func awkCondition(text string, row call.Field) (call.Filter, bool) {
	start := strings.IndexAny(text, `/"`)
	isClosed := start >= 0 && len(text) >= start+2 && text[len(text)-1] == text[start]
	if !isClosed || row == "" || !call.Known(text) || strings.Contains(text, "||") {
		return call.Filter{}, false
	}
	operator := strings.Trim(text[:start], "$0123456789NF ")
	body := text[start+1 : len(text)-1]
	filter := call.Filter{On: row, Pattern: fromExtended(body), Invert: strings.HasPrefix(operator, "!")}
	if strings.HasSuffix(operator, "=") {
		filter.Pattern = "(^| )" + regexp.QuoteMeta(body) + "( |$)"
	}
	return filter, operator == "" || list.Has("! ~ !~ == !=", operator)
}

// fromExtended turns a POSIX extended expression into Go's syntax.
func fromExtended(pattern string) string {
	return strings.ReplaceAll(strings.ReplaceAll(pattern, `\<`, `\b`), `\>`, `\b`)
}

// fromBasic turns a POSIX basic expression into Go's syntax. In a basic expression the characters |(){}+? are
// special only after a backslash, which is the reverse of Go.
func fromBasic(pattern string) string {
	pairs := []string{`\\`, `\\`}
	for _, special := range strings.Split("|(){}+?", "") {
		pairs = append(pairs, `\`+special, special, special, `\`+special)
	}
	return fromExtended(strings.NewReplacer(pairs...).Replace(pattern))
}

// pidFile follows "jq .pid FILE". It prints the file's tag, so that a later kill treats the file as it would a
// plain pid file.
func pidFile(c *cmd) {
	if text := c.input(c.operands...); c.originOf(text).file != "" {
		c.Out = text
	}
}

// awkKills follows an awk program that builds a kill command from a column: print "kill " $2, or system("kill "
// $2).
func (c *cmd) awkKills(program string) {
	head, rest, _ := strings.Cut(program, `"kill `)
	options, column, found := strings.Cut(rest, `"`)
	brace := strings.LastIndexByte(head, '{')
	if !found || brace < 0 || c.originOf(c.stdin).processes == nil {
		return
	}
	c.awkColumn(head[:brace] + "{print " + strings.Trim(column, ", )};") + "}")
	text := "kill " + options + " " + c.Out
	c.Out = UnknownLine
	switch strings.Trim(head[brace+1:], "( ") {
	case "print":
		c.Out = text
	case "system":
		c.runInShell(text)
	}
}
