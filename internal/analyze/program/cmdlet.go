package program

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// True and False are PowerShell's $true and $false, as it prints them.
const (
	True  = "True"
	False = "False"
)

// cmdlet describes what one of PowerShell's own commands does, as a row does for a program. In a list of
// parameters, a parameter's aliases follow it after bars. PowerShell accepts any prefix of a name, and here a
// prefix means the first parameter that it fits.
type cmdlet struct {
	name       string // with its aliases, in lower case
	positional string // the parameters that need no name, in order
	rest       bool   // the last of those takes all further arguments
	switches   string
	values     string // the other parameters that matter; one that is not listed is taken to have a value
	unless     string // with any of these parameters, no effect is recorded
	op         call.Op
	danger     call.Key
	do         func(*cmd)
}

const (
	// commonSwitches and commonValues are the parameters that every cmdlet accepts.
	commonSwitches = "WhatIf|wi Confirm|cf Verbose|vb Debug|db"
	commonValues   = "ErrorAction|ea WarningAction|wa InformationAction|infa ProgressAction ErrorVariable|ev " +
		"WarningVariable|wv OutVariable|ov PipelineVariable|pv"
	// ambiguousNames are aliases of cmdlets on Windows, and programs elsewhere. Their arguments show which is
	// meant.
	ambiguousNames = "rm rmdir cp mv ls cat tee mkdir ps kill sort curl wget sc"
	// scVerbs tell sc.exe, which controls services, from the alias of Set-Content.
	scVerbs = "query queryex qc start stop pause continue config create delete description failure"
)

// Argument is one argument of a PowerShell command: a value, or the name of a parameter.
type Argument struct {
	Name     string // without its dash
	Values   []string
	Attached bool // the values follow the name after a colon
	Listed   bool // the values are written out, with commas between them
	Splat    bool // it stands for arguments that are kept in a variable
}

// Words returns the argument as a native program would receive it.
func (a Argument) Words() []string {
	switch {
	case a.Attached:
		return []string{"-" + a.Name + ":" + strings.Join(a.Values, ",")}
	case a.Name != "":
		return []string{"-" + a.Name}
	case a.Listed:
		return []string{strings.Join(a.Values, ",")}
	}
	return a.Values
}

// Cmdlet follows a cmdlet. It reports false if the name is not that of a known cmdlet, and the caller should then
// follow it as a program.
func (p Process) Cmdlet(name string, args []Argument, stdin string) (Result, bool) {
	name = strings.ToLower(name[strings.LastIndexByte(name, '\\')+1:]) // a module's name may come first
	found := p.cmdletNamed(name)
	if found == nil {
		return Result{}, false
	}
	b := p.bind(found, args)
	if list.Has(ambiguousNames, name) && b.isForProgram(name, args) {
		return Result{}, false
	}
	argv := []string{name}
	for _, arg := range args {
		argv = append(argv, arg.Words()...)
	}
	p.By = p.Note(argv)
	c := cmd{Process: p, Result: UnknownResult(), row: &row{op: found.op}, name: name, stdin: stdin}
	c.OptionList = b.OptionList
	if b.failed || c.Has("WhatIf") || c.Has(found.unless) {
		return c.Result, true
	}
	if found.danger != "" {
		c.Destroy(found.danger)
	}
	if found.do != nil {
		found.do(&c)
	}
	return c.Result, true
}

func (a *Analysis) cmdletNamed(name string) *cmdlet {
	if !a.Spend(1 << 8) {
		return nil
	}
	for _, table := range a.cmdlets {
		for i := range table {
			if list.Has(table[i].name, name) {
				return &table[i]
			}
		}
	}
	return nil
}

// Parameters reads the arguments of a function, or of a cmdlet that changes the shell itself.
// It reports false if they are not all understood.
func (a *Analysis) Parameters(args []Argument, positional, switches string) (OptionList, bool) {
	b := a.bind(&cmdlet{positional: positional, switches: switches}, args)
	return b.OptionList, !b.failed
}

// binding holds a cmdlet's arguments, each under the main name of its parameter.
type binding struct {
	OptionList
	failed   bool // PowerShell would refuse the arguments, or they are not known
	unlisted bool // there is a parameter that the cmdlet's row does not list
}

// add binds values to a parameter. A parameter with no values is still recorded as given.
func (b *binding) add(name string, values []string) {
	for _, value := range values {
		b.OptionList = append(b.OptionList, option{name: name, value: value})
	}
	if len(values) == 0 {
		b.OptionList = append(b.OptionList, option{name: name})
	}
}

// bind matches arguments to a cmdlet's parameters as PowerShell does. The named arguments are bound first, and the
// others then fill the positional parameters that are still free.
func (a *Analysis) bind(to *cmdlet, args []Argument) (b binding) {
	var unnamed [][]string
	switches := to.switches + " " + commonSwitches
	all := strings.Fields(to.positional + " " + switches + " " + to.values + " " + commonValues)
	for i := 0; i < len(args) && a.Spend(16*len(all)); i++ {
		arg := args[i]
		b.failed = b.failed || arg.Splat
		if arg.Name == "" {
			unnamed = append(unnamed, arg.Values)
			continue
		}
		name := parameterFor(arg.Name, all)
		b.unlisted = b.unlisted || name == ""
		switch {
		case list.Has(switches, name):
			// A switch is turned off by a value after a colon, as in -Recurse:$false.
			off := arg.Attached && list.Has("0 "+False, cmp.Or(list.First(arg.Values), False))
			b.OptionList = append(b.OptionList, option{name: name, value: True, off: off})
		case !arg.Attached && i+1 < len(args) && args[i+1].Name == "" && !args[i+1].Splat:
			i++
			b.add(name, args[i].Values)
		default:
			b.add(name, arg.Values)
		}
	}
	last := ""
	for names := range strings.FieldsSeq(to.positional) {
		last, _, _ = strings.Cut(names, "|")
		if len(unnamed) > 0 && a.Spend(len(b.OptionList)) && !b.Has(last) {
			b.add(last, unnamed[0])
			unnamed = unnamed[1:]
		}
	}
	if len(unnamed) > 0 && to.rest {
		b.add(last, slices.Concat(unnamed...))
	}
	// PowerShell refuses an argument for which no positional parameter is left.
	b.failed = b.failed || len(unnamed) > 0 && !to.rest || a.Spent()
	return b
}

// parameterFor returns the main name of the parameter that typed spells out or abbreviates, or "". An exact match
// wins over a prefix.
func parameterFor(typed string, parameters []string) (short string) {
	for _, names := range parameters {
		first, _, _ := strings.Cut(names, "|")
		for name := range strings.SplitSeq(names, "|") {
			if strings.EqualFold(name, typed) {
				return first
			}
			if short == "" && len(typed) < len(name) && strings.EqualFold(name[:len(typed)], typed) {
				short = first
			}
		}
	}
	return short
}

// isForProgram reports whether the arguments after one of the ambiguousNames are meant for the program and not for
// the cmdlet.
func (b binding) isForProgram(name string, args []Argument) bool {
	if b.Has("WhatIf") {
		return false
	}
	isProgramsOption := func(arg Argument) bool {
		// A one-letter option points to the program, except for -r and -f, which mean the same to both.
		isLetter := len(arg.Name) == 1 && !list.Has("r f", arg.Name)
		return isLetter || arg.Name == "" && strings.HasPrefix(list.First(arg.Values), "-")
	}
	isService := name == "sc" && list.Has(scVerbs, strings.ToLower(b.Value("Path")))
	isDownload := list.Has("curl wget", name) && !b.Has("OutFile Uri UseBasicParsing")
	return b.failed || b.unlisted || isService || isDownload || slices.ContainsFunc(args, isProgramsOption)
}

// FileName converts a path as PowerShell reads it on any system: with either slash, and with ~ for the home folder.
// It returns "" for a path that names no file, such as Env:PATH or HKCU:\Software.
func (p Process) FileName(name string) string {
	name = paths.Rules{Windows: true}.Slash(name)
	drive, rest, hasDrive := strings.Cut(name, ":")
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		return p.WindowsVariable("HOME") + name[1:]
	case !hasDrive || strings.ContainsAny(drive, `/\.`+unknown):
		return name
	case strings.EqualFold(drive, "temp"):
		return p.WindowsVariable("TEMP") + "/" + strings.TrimPrefix(rest, "/")
	case len(drive) > 1:
		return ""
	case p.rules().Windows:
		return name
	}
	// Outside Windows, a drive letter makes sense only in WSL, which mounts the drives under /mnt.
	return "/mnt/" + strings.ToLower(drive) + "/" + strings.TrimPrefix(rest, "/")
}

// WindowsVariable returns an environment variable for text that was written with Windows in mind. If USERPROFILE or
// TEMP is not set, it falls back on the POSIX counterpart, which is what the author means.
func (p Process) WindowsVariable(name string) string {
	switch strings.ToUpper(name) {
	case "USERPROFILE", "HOME":
		return p.variableOr(strings.ToUpper(name), p.variable("HOME"))
	case "TEMP", "TMP":
		return p.variableOr(strings.ToUpper(name), p.variableOr("TMPDIR", "/tmp"))
	case "CD":
		return p.Dir
	}
	return p.variable(name)
}
