package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// respell writes a command's arguments as cobra needs them. Here any flag may have one dash or two, but cobra reads
// -json as four flags. The operands go last, after "--", so that none is taken for the name of a command.
func respell(cmd *cobra.Command, args []string) []string {
	cmd.InitDefaultHelpFlag()
	var flags, operands []string
	for len(args) > 0 && args[0] != "--" {
		arg := args[0]
		args = args[1:]
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			operands = append(operands, arg)
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
		flag := cmd.Flags().Lookup(name)
		if len(name) == 1 {
			flag = cmd.Flags().ShorthandLookup(name)
		}
		switch {
		case flag == nil:
			return append(flags, "--"+name+"=") // for cobra to report
		case flag.Name == "help":
			return append(flags, "--help")
		case hasValue:
			flags = append(flags, "--"+flag.Name+"="+value)
		case flag.NoOptDefVal != "":
			flags = append(flags, "--"+flag.Name)
		case len(args) == 0:
			return append(flags, "--"+flag.Name) // for cobra to report that its value is missing
		default:
			flags = append(flags, "--"+flag.Name+"="+args[0])
			args = args[1:]
		}
	}
	if len(args) > 0 {
		args = args[1:]
	}
	return slices.Concat(flags, []string{"--"}, operands, args)
}

// flagMistake words pflag's errors as the manual does.
func flagMistake(_ *cobra.Command, err error) error {
	if decided, ok := errors.AsType[*Error](err); ok {
		return decided
	}
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return Mistake(strings.Replace(err.Error(), "unknown flag:", "unknown flag", 1))
	}
	why := invalid.Unwrap().Error()
	switch invalid.GetFlag().Value.Type() {
	case "bool":
		why = "it needs true or false"
	case "int", "float64":
		why = "it needs a number"
	}
	return Mistake(fmt.Sprintf("invalid value %q for flag --%s: %s", invalid.GetValue(), invalid.GetFlag().Name, why))
}

// LengthFlag defines a flag that takes a duration above zero.
func LengthFlag(cmd *cobra.Command, length *time.Duration, name, usage string) {
	cmd.Flags().Func(name, usage, func(value string) (err error) {
		*length, err = time.ParseDuration(value)
		if err != nil || *length <= 0 {
			return errors.New("it needs a duration such as 90s, 15m or 2h")
		}
		return nil
	})
}
