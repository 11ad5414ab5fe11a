package program

import (
	"cmp"
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// windowsTools are the programs of Windows, whichever shell starts them.
var windowsTools = []row{
	{name: "pwsh powershell", raw: true, anywhere: true, do: powerShell},
	{name: "cmd", raw: true, do: cmdExe},
	{name: "py", raw: true, do: pyLauncher},
	{name: "taskkill", raw: true, do: taskkill},
	{name: "wmic", verbs: "process where", do: wmic},
	{name: "sc net", verbs: "stop", do: func(c *cmd) { c.stopServices(call.WindowsService, list.First(c.operands)) }},
	{name: "robocopy xcopy", raw: true, do: copyTree},
	{name: "format format.com", raw: true, do: formatDrive},
}

// powerShell follows the code or the file that pwsh or powershell is given. Options may be abbreviated, as
// parameters may. With no option, pwsh takes its first argument as a file, and powershell takes it as code.
func powerShell(c *cmd) {
	const withValue = "ExecutionPolicy|ep WorkingDirectory|wd WindowStyle|w InputFormat|if OutputFormat|of " +
		"ConfigurationName SettingsFile PSConsoleFile"
	const last = "Command|c|CommandWithArgs|cwa File|f EncodedCommand|e|ec Version|v Help|h|?"
	options := strings.Fields(last + " " + withValue)
	args, mode := c.args, ""
	for mode == "" && len(list.First(args)) > 1 && args[0][0] == '-' {
		name := parameterFor(strings.TrimLeft(args[0], "-"), options)
		args = args[1:]
		if name == "WorkingDirectory" {
			c.Dir = c.Chdir(c.FileName(list.First(args)))
		}
		if list.Has(withValue, name) {
			args = list.From(args, 1)
		} else {
			mode = name
		}
	}
	switch {
	case mode == "Version" || mode == "Help":
	case len(args) == 0 || args[0] == "-":
		c.Result = c.newPowerShell(c.stdin, nil, UnknownLine)
	case mode == "EncodedCommand":
		c.Result = c.newPowerShell(decodeCommand(args[0]), nil, c.stdin)
	case mode == "File" || mode == "" && c.name == "pwsh":
		file := c.Path(c.FileName(args[0]))
		c.Result = c.newPowerShell(c.input(file), append([]string{file}, args[1:]...), c.stdin)
	// Another PowerShell has passed a script block.
	case strings.HasPrefix(args[0], "{"):
		c.Result = c.newPowerShell("& "+args[0], nil, c.stdin)
	default:
		c.Result = c.newPowerShell(strings.Join(args, " "), nil, c.stdin)
	}
}

// newPowerShell follows text in a PowerShell of its own.
func (p Process) newPowerShell(text string, args []string, stdin string) Result {
	return p.Follow(text, func(p Process, text string) Result {
		result, err := p.PowerShell(p, text, args, stdin)
		p.Problem(err)
		return result
	})
}

// decodeCommand decodes the value of -EncodedCommand, which is base64 of UTF-16 with no BOM. It drops an odd last
// byte, and returns "" if the value is not base64, since PowerShell then runs nothing.
func decodeCommand(encoded string) string {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return ""
	}
	// There is no error to handle: bad UTF-16 becomes U+FFFD.
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(data[:len(data)&^1])
	return string(text)
}

// windowsInterpreter returns the command that runs a .ps1, .bat or .cmd file, or nil for any other file.
func windowsInterpreter(file string) []string {
	switch strings.ToLower(path.Ext(file)) {
	case ".ps1":
		return []string{"pwsh", "-File"}
	case ".bat", ".cmd":
		return []string{"cmd", "/c"}
	}
	return nil
}

// pyLauncher follows py, which is Python after an option that chooses its version.
func pyLauncher(c *cmd) {
	if first := list.First(c.args); strings.HasPrefix(first, "-3") || strings.HasPrefix(first, "-V:") {
		c.args = c.args[1:]
	}
	python(c)
}

// parseSwitches parses arguments as Windows programs do, and stores each switch as /name in lower case. A switch
// may start with a dash, or with the two slashes that Git Bash needs. The switches in values take a value. Any
// other that is longer than one letter must be listed in names, or it is taken for a path.
func (c *cmd) parseSwitches(names, values string) {
	c.OptionList, c.operands = nil, nil
	for i := 0; i < len(c.args); i++ {
		arg := c.args[i]
		name, value, _ := strings.Cut("/"+strings.ToLower(strings.TrimLeft(arg, "/-")), ":")
		switch {
		case strings.IndexAny(arg, "/-") != 0:
			c.operands = append(c.operands, arg)
		case list.Has(values, name):
			i++
			c.OptionList = append(c.OptionList, option{name: name, value: list.At(c.args, i)})
		case len(name) == 2 || list.Has(names, name):
			c.OptionList = append(c.OptionList, option{name: name, value: value})
		default:
			c.operands = append(c.operands, arg)
		}
	}
}

// taskkill signals the processes that /pid and /im name, narrowed by each /fi filter. With /s it works on another
// machine.
func taskkill(c *cmd) {
	c.parseSwitches("", "/im /pid /fi /s /u /p")
	if c.Has("/s /?") || !c.Has("/im /pid /fi") {
		return
	}
	buildTargets := c.All("/pid")
	for _, name := range c.All("/im") {
		buildTargets = append(buildTargets, c.Where(c.queryProcesses(""), "name", "-like", []string{name}))
	}
	if buildTargets == nil {
		buildTargets = []string{c.queryProcesses("")}
	}
	found := asLines(buildTargets...)
	for _, filter := range c.All("/fi") {
		words := strings.Fields(strings.ToLower(filter))
		property := strings.NewReplacer("imagename", "name", "pid", "id").Replace(list.First(words))
		found = c.Where(found, property, "-"+list.At(words, 1), list.From(words, 2))
	}
	for _, target := range list.Lines(found) {
		c.signalPID(target)
	}
}

// wmic follows "wmic process where CONDITION delete", and the same with "call terminate".
func wmic(c *cmd) {
	if verb := strings.ToLower(list.Last(c.operands)); len(c.operands) > 1 && list.Has("delete terminate", verb) {
		c.signalPID(strings.TrimSpace(c.queryProcesses(cmp.Or(c.operands[0], unknown))))
	}
}

// copyTree follows robocopy or xcopy, whose first two operands are the source and the target.
func copyTree(c *cmd) {
	c.parseSwitches("/mir /purge /move /mov /xd /xf", "")
	names := c.fileOperands(2)
	if len(names) < 2 || c.Has("/l /?") {
		return
	}
	target := call.Write{Op: call.Replace, From: c.Path(names[0]), Some: true}
	if c.Has("/mir /purge") {
		target.Op, target.Tree = call.Mirror, !c.Has("/xd /xf")
	}
	c.writeAs(target, names[1])
	if c.Has("/move /mov") {
		c.writeAs(call.Write{Op: call.Move, Some: true}, names[0])
	}
}

func formatDrive(c *cmd) {
	isDrive := func(arg string) bool { return len(arg) == 2 && arg[1] == ':' }
	if slices.ContainsFunc(c.args, isDrive) {
		c.Destroy(call.DiskOverwrite)
	}
}

// shutdown follows both the POSIX program and that of Windows, whose /a cancels a shutdown and whose /m names
// another machine.
func shutdown(c *cmd) {
	c.parseSwitches("", "")
	if !c.Has("/a /? /m") {
		stopsMachine(c)
	}
}
