package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
	"loopguard/internal/call"
)

// exec follows a builtin or a program. The builtins that only print, such as echo, are rows in package program.
func (sc *scope) exec(argv []string, stdin string) result {
	const builtins = "cd pushd popd test [ continue break return exit unset read mapfile readarray getopts set shift " +
		"eval source . trap command builtin"
	name := list.First(argv)
	setsVariable := name == "printf" && list.At(argv, 1) == "-v"
	isBuiltin := list.Has(builtins, name) && list.At(argv, 1) != "--help" || setsVariable
	if !isBuiltin || !sc.Spend(16*len(argv)) {
		return sc.Exec(argv, stdin)
	}
	outer := sc.By
	sc.By = sc.Note(argv)
	defer func() { sc.By = outer }()
	return sc.builtin(name, argv[1:], stdin)
}

// builtin follows a command that changes the state of the shell, or its flow of control.
func (sc *scope) builtin(name string, args []string, stdin string) result {
	options, operands := program.Options(args, "")
	switch name {
	case "cd":
		sc.cd(operands)
	case "pushd":
		sc.dirStack = append(slices.Clip(sc.dirStack), sc.Dir)
		sc.Spend(16 * len(sc.dirStack))
		sc.moveTo(sc.Chdir(list.First(operands)))
		return program.UnknownResult()
	case "popd":
		sc.moveTo(cmp.Or(list.Last(sc.dirStack), unknown))
		sc.dirStack = sc.dirStack[:max(0, len(sc.dirStack)-1)]
		return program.UnknownResult()
	case "test":
		return result{Status: test(args)}
	case "[":
		return result{Status: test(args[:max(0, len(args)-1)])}
	case "continue":
		sc.halt = haltContinue
	case "break":
		sc.halt = haltBreak
	case "return":
		sc.halt = haltReturn
	case "exit":
		sc.halt = haltExit
	case "unset":
		if !options.Has("-f") {
			for _, name := range operands {
				sc.set(name)
			}
			return result{Status: succeeds}
		}
	case "read":
		sc.read(args, stdin)
	case "mapfile", "readarray":
		_, names := program.Options(args, "-d -n -O -s -u -C -c")
		sc.set(cmp.Or(list.First(names), "MAPFILE"), list.Lines(stdin)...)
	case "getopts":
		sc.set(list.At(args, 1), unknown)
	case "printf":
		sc.set(list.At(args, 1), unknown)
		return result{Status: succeeds}
	case "set":
		sc.stopsOnError = sc.stopsOnError || options.Has("-e") || slices.Contains(args, "errexit")
		sc.setArguments(args)
		return result{Status: succeeds}
	case "shift":
		sc.shift(args)
	case "eval":
		return sc.eval(strings.Join(args, " "), stdin)
	case "source", ".":
		return sc.source(args, stdin)
	case "trap":
		// The handler will run at some later time, so its effects count but its assignments do not.
		if !options.Has("-l -p") {
			handler := sc.child()
			handler.args = nil
			handler.eval(list.First(operands), stdin)
		}
	case "command", "builtin":
		defer sc.Leave()
		if sc.Enter() && !options.Has("-v -V") {
			return sc.exec(operands, stdin)
		}
		// "command -v NAME" prints a path of which only the last part is known.
		return result{Out: unknown + "/" + list.First(operands) + "\n"}
	}
	return result{}
}

// moveTo changes the working folder, and notes if the cd is sure to fail. Under set -e a failed cd ends the shell,
// so no command can run in the wrong folder.
func (sc *scope) moveTo(dir string) {
	wrongDir := program.WrongDir{}
	if !sc.stopsOnError {
		wrongDir = sc.FailedCd(dir)
	}
	sc.oldDir, sc.Dir, sc.WrongDir = sc.Dir, dir, wrongDir
}

func (sc *scope) cd(operands []string) {
	to := sc.valueOf("HOME")
	if len(operands) > 0 {
		to = cmp.Or(operands[0], ".")
	}
	if to == "-" {
		to = sc.oldDir
	}
	sc.moveTo(sc.Chdir(to))
}

// read follows the read builtin. Each name gets one word of the first line of stdin, and the last name gets the
// rest.
func (sc *scope) read(args []string, stdin string) {
	options, names := program.Options(args, "-a -d -i -n -N -p -t -u")
	if len(names) == 0 {
		names = []string{cmp.Or(options.Value("-a"), "REPLY")}
	}
	_, customIFS := sc.get("IFS")
	line, _, _ := strings.Cut(stdin, "\n")
	words := strings.Fields(line)
	for i, name := range names {
		switch {
		case options.Has("-a -u -n -N"), len(names) > 1 && (customIFS || !call.Known(line)):
			sc.set(name, unknown)
		case i == len(names)-1:
			sc.set(name, strings.Join(list.From(words, i), " "))
		default:
			sc.set(name, list.At(words, i))
		}
	}
}

// setArguments follows the forms of set that replace $1, $2 and so on. Only "set -- ARGS" is understood, and any
// other makes the arguments unknown.
func (sc *scope) setArguments(args []string) {
	if i := slices.Index(args, "--"); i >= 0 {
		sc.args = append([]string{cmp.Or(list.First(sc.args), unknown)}, args[i+1:]...)
	} else if len(args) > 0 && strings.IndexAny(args[0], "-+") != 0 {
		sc.args = nil
	}
}

// shift follows the shift builtin, which leaves $0 in place.
func (sc *scope) shift(args []string) {
	n, err := strconv.Atoi(cmp.Or(list.First(args), "1"))
	if err != nil || n < 0 || n >= len(sc.args) || !sc.Spend(16*len(sc.args)) {
		sc.args = nil
	} else {
		sc.args = slices.Concat(sc.args[:1], sc.args[1+n:])
	}
}

// source follows a file in the current shell. A return in the file ends only the file.
func (sc *scope) source(args []string, stdin string) result {
	if len(args) == 0 {
		return program.UnknownResult()
	}
	outer := sc.args
	if len(args) > 1 {
		sc.args = args
	}
	r := sc.eval(sc.Input(args[:1], stdin), stdin)
	sc.args = outer
	if sc.halt == haltReturn {
		sc.halt = running
	}
	return r
}

// eval follows code in the current shell, so that its assignments and changes of folder stay.
func (sc *scope) eval(code, stdin string) result {
	outer := sc.InProject
	defer func() { sc.InProject = outer }()
	return sc.Follow(code, func(p program.Process, text string) result {
		sc.InProject = p.InProject
		r, err := sc.interpret(text, stdin)
		sc.Problem(err)
		return r
	})
}
