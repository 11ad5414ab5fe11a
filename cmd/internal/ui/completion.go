package ui

import (
	"fmt"
	"slices"
	"strings"
)

// Completion is what can be typed after a program's name. All of it comes from the texts of its help.
type Completion struct {
	Program  string
	Usage    string // it names the flags that go with no command
	Commands []Command
	Values   []FlagValues
}

// FlagValues is the choices for some flags' value.
type FlagValues struct{ Flags, Values []string }

// Print answers the completion command.
func (c Completion) Print(args []string) error {
	command, _ := Find(c.Commands, "completion")
	command.Run = func(flags Flags, args []string) error {
		shells, err := flags.Operands(args, 1)
		if err != nil {
			return err
		}
		script, ok := map[string]func() string{"bash": c.bash, "zsh": c.zsh, "fish": c.fish}[strings.Join(shells, "")]
		if !ok {
			return flags.Mistake("name a shell")
		}
		fmt.Print(script())
		return nil
	}
	return command.Call(c.Program, args)
}

// literals picks out of a usage text the flags, and the lower-case choices as in "record|status|clear".
func literals(usage string) string {
	var found []string
	for field := range strings.FieldsSeq(usage) {
		for word := range strings.SplitSeq(field, "|") {
			word = strings.Trim(word, "[].,")
			isChoice := strings.Contains(field, "|") && field == strings.ToLower(field) && len(word) > 1
			if (isChoice || len(word) > 2 && strings.HasPrefix(word, "--")) && !slices.Contains(found, word) {
				found = append(found, word)
			}
		}
	}
	return strings.Join(found, " ")
}

// cases is the body of a shell function that sets $offer from $previous and $command.
func (c Completion) cases() string {
	var b strings.Builder
	b.WriteString("  case $previous:$command in\n")
	for _, v := range c.Values {
		fmt.Fprintf(&b, "    %s:*) offer='%s' ;;\n", strings.Join(v.Flags, ":*|"), strings.Join(v.Values, " "))
	}
	names := "help"
	for _, command := range c.Commands {
		names += " " + command.Name
	}
	fmt.Fprintf(&b, "    *:) offer='%s %s' ;;\n", names, literals(c.Usage))
	for _, command := range c.Commands {
		fmt.Fprintf(&b, "    *:%s) offer='%s' ;;\n", command.Name, literals(command.Args))
	}
	fmt.Fprintf(&b, "    *) offer='%s' ;;\n  esac\n", literals(c.Usage))
	return b.String()
}

func (c Completion) bash() string {
	return fmt.Sprintf(`_%[1]s() {
  local offer command= previous=${COMP_WORDS[COMP_CWORD-1]}
  [ "$COMP_CWORD" -gt 1 ] && command=${COMP_WORDS[1]}
%[2]s  COMPREPLY=($(compgen -W "$offer" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _%[1]s %[1]s
`, c.Program, c.cases())
}

func (c Completion) zsh() string {
	return fmt.Sprintf(`#compdef %[1]s
_%[1]s() {
  local offer command= previous=${words[CURRENT-1]}
  (( CURRENT > 2 )) && command=${words[2]}
%[2]s  compadd -- ${=offer} || _files
}
if [ "${funcstack[1]}" = _%[1]s ]; then _%[1]s "$@"; else compdef _%[1]s %[1]s; fi
`, c.Program, c.cases())
}

func (c Completion) fish() string {
	var b strings.Builder
	offer := func(condition, words, more string) {
		if words != "" {
			fmt.Fprintf(&b, "complete -c %s -n '%s' -a '%s'%s\n", c.Program, condition, words, more)
		}
	}
	names := ""
	for _, command := range c.Commands {
		names += " " + command.Name
		offer("__fish_use_subcommand", command.Name, " -f -d '"+strings.ReplaceAll(command.Summary, "'", `\'`)+"'")
		offer("__fish_seen_subcommand_from "+command.Name, literals(command.Args), "")
	}
	offer("not __fish_seen_subcommand_from"+names, literals(c.Usage), "")
	for _, v := range c.Values {
		offer("__fish_prev_arg_in "+strings.Join(v.Flags, " "), strings.Join(v.Values, " "), " -f")
	}
	return b.String()
}
