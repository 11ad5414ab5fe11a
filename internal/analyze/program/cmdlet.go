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

// cmdlet says what one of PowerShell's own commands does. Only PowerShell looks these up. In a list of
// parameters, other names for one follow it after a bar, and a shortened name means the first that it fits.
type cmdlet struct {
	name       string // with its aliases, in lower case
	positional string // the parameters that need no name, in order
	rest       bool   // the last of those takes all further arguments
	switches   string
	values     string // the other parameters that matter; one that is not listed is taken to have a value
	unless     string // it does nothing here with one of these
	op         call.Op
	danger     call.Key
	do         func(*cmd)
}

const (
	commonSwitches = "WhatIf|wi Confirm|cf Verbose|vb Debug|db"
	commonValues   = "ErrorAction|ea WarningAction|wa InformationAction|infa ProgressAction ErrorVariable|ev " +
		"WarningVariable|wv OutVariable|ov PipelineVariable|pv"
	// alsoPrograms are aliases on Windows and programs elsewhere. Their arguments show which is meant.
	alsoPrograms = "rm rmdir cp mv ls cat tee mkdir ps kill sort curl wget sc"
	scVerbs      = "query queryex qc start stop pause continue config create delete description failure"
)

// Argument is one argument of a PowerShell command: a value, or the name of a parameter.
type Argument struct {
	Name     string // without its dash
	Values   []string
	Attached bool // the values follow the name after a colon
	Listed   bool // the values are written out, with commas between them
	Splat    bool // it stands for arguments that are kept in a variable
}

// Words is the argument as a program gets it.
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

// Cmdlet follows a cmdlet. It reports false if there is none of that name, so that a program is meant.
func (p Process) Cmdlet(name string, args []Argument, stdin string) (Result, bool) {
	name = strings.ToLower(name[strings.LastIndexByte(name, '\\')+1:]) // a module's name may come first
	found := p.cmdletNamed(name)
	if found == nil {
		return Result{}, false
	}
	b := p.bind(found, args)
	if list.Has(alsoPrograms, name) && b.isForProgram(name, args) {
		return Result{}, false
	}
	argv := []string{name}
	for _, arg := range args {
		argv = append(argv, arg.Words()...)
	}
	p.By = p.Note(argv)
	c := cmd{Process: p, Result: UnknownResult(), Given: b.Given, row: &row{op: found.op}, name: name, stdin: stdin}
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
func (a *Analysis) Parameters(args []Argument, positional, switches string) (Given, bool) {
	b := a.bind(&cmdlet{positional: positional, switches: switches}, args)
	return b.Given, !b.failed
}

// All lists the values of a parameter.
func (g Given) All(name string) []string { return g.all(name) }

// binding is a cmdlet's arguments, each under the first name of its parameter.
type binding struct {
	Given
	failed   bool // PowerShell would refuse them, or they are not known
	unlisted bool // there is a parameter that the cmdlet's row does not list
}

func (b *binding) add(name string, values []string) {
	for _, value := range values {
		b.Given = append(b.Given, option{name: name, value: value})
	}
	if len(values) == 0 {
		b.Given = append(b.Given, option{name: name})
	}
}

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
			off := arg.Attached && list.Has("0 "+False, cmp.Or(list.First(arg.Values), False))
			b.Given = append(b.Given, option{name: name, value: True, off: off})
		case !arg.Attached && i+1 < len(args) && args[i+1].Name == "" && !args[i+1].Splat:
			i++
			b.add(name, args[i].Values)
		default:
			b.add(name, arg.Values)
		}
	}
	last := ""
	for names := range strings.FieldsSeq(to.positional) {
		if last, _, _ = strings.Cut(names, "|"); len(unnamed) > 0 && a.Spend(len(b.Given)) && !b.Has(last) {
			b.add(last, unnamed[0])
			unnamed = unnamed[1:]
		}
	}
	if len(unnamed) > 0 && to.rest {
		b.add(last, slices.Concat(unnamed...))
	}
	b.failed = b.failed || len(unnamed) > 0 && !to.rest || a.Spent()
	return b
}

// parameterFor is the first name of the parameter that typed names or is short for, or "".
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

// isForProgram reports whether the arguments after one of alsoPrograms are those of the program.
func (b binding) isForProgram(name string, args []Argument) bool {
	if b.Has("WhatIf") {
		return false
	}
	isProgramsOption := func(arg Argument) bool {
		isLetter := len(arg.Name) == 1 && !list.Has("r f", arg.Name) // those two mean the same to both
		return isLetter || arg.Name == "" && strings.HasPrefix(list.First(arg.Values), "-")
	}
	isService := name == "sc" && list.Has(scVerbs, strings.ToLower(b.Value("Path")))
	isDownload := list.Has("curl wget", name) && !b.Has("OutFile Uri UseBasicParsing")
	return b.failed || b.unlisted || isService || isDownload || slices.ContainsFunc(args, isProgramsOption)
}

// FileName is a path as PowerShell reads it on any system: with either slash, and ~ for the home folder.
// It is "" for what is no file, such as Env:PATH or HKCU:\Software.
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
	// Elsewhere only WSL has drives, and runs the programs of Windows too.
	return "/mnt/" + strings.ToLower(drive) + "/" + strings.TrimPrefix(rest, "/")
}

// WindowsVariable is a variable of the environment, for text that is written with Windows in mind.
// Where the system has another name for it, that is what the text's author means.
func (p Process) WindowsVariable(name string) string {
	switch strings.ToUpper(name) {
	case "USERPROFILE", "HOME":
		return p.setting(strings.ToUpper(name), p.variable("HOME"))
	case "TEMP", "TMP":
		return p.setting(strings.ToUpper(name), p.setting("TMPDIR", "/tmp"))
	case "CD":
		return p.Dir
	}
	return p.variable(name)
}
