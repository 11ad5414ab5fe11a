package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/call"
	"loopguard/internal/hook"
	"loopguard/internal/sys/text"
)

func explain(flags ui.Flags, args []string) error {
	inLoop := flags.Bool("in-loop", false, "")
	asJSON := flags.Bool("json", false, "")
	// An unquoted command has options of its own.
	if i := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }); i >= 0 &&
		!strings.ContainsAny(args[i], " \n") && !slices.Contains(args[:i], "--") {
		args = slices.Insert(args, i, "--")
	}
	words, err := flags.Operands(args, -1)
	if err != nil {
		return err
	}
	if len(words) == 0 {
		return flags.Mistake("there is no command to explain")
	}
	e, err := judgeHere(call.Action{Kind: call.Shell, Text: strings.Join(words, " ")}, *inLoop)
	if err != nil {
		return err
	}
	effects, verdict := e.Effects.Describe(), cmp.Or(string(e.Verdict.Decision), "pass")
	if *asJSON {
		return ui.JSON(struct {
			Effects  []string `json:"effects"`
			Writes   []write  `json:"writes"`
			Verdict  string   `json:"verdict"`
			Rule     string   `json:"rule,omitempty"`
			Reason   string   `json:"reason,omitempty"`
			Problems []string `json:"problems,omitempty"`
		}{effects, writes(e.Effects), verdict, e.Verdict.Rule, e.Verdict.Reason, e.Problems})
	}
	if len(effects) == 0 {
		effects = []string{"none that is known"}
	}
	for _, effect := range effects {
		row("effect", effect)
	}
	for _, problem := range e.Problems {
		row("problem", problem)
	}
	row("verdict", verdict)
	if e.Verdict.Decision != call.Pass {
		row("rule", e.Verdict.Rule)
		row("reason", e.Verdict.Reason)
	}
	return nil
}

type write struct {
	Op   call.Op `json:"op"`
	Path string  `json:"path"`
}

func writes(effects *call.Effects) []write {
	all := []write{}
	for _, w := range effects.Writes {
		all = append(all, write{w.Op, call.Show(filepath.Clean(w.Path))})
	}
	return slices.Compact(all)
}

func judgeHere(action call.Action, inLoop bool) (hook.Explanation, error) {
	dir, err := os.Getwd()
	if err != nil {
		return hook.Explanation{}, ui.Failed(err, "cd into the project first")
	}
	return hook.Explain(dir, action, inLoop), nil
}

func checkJob(flags ui.Flags, args []string) error {
	prompt, script := flags.String("prompt", "", ""), flags.String("script", "", "")
	if _, err := flags.Operands(args, 0); err != nil {
		return err
	}
	e, err := judgeHere(call.Action{Kind: call.Schedule, Text: *prompt, Script: *script}, false)
	if err != nil {
		return err
	}
	for _, problem := range e.Problems {
		fmt.Fprintln(os.Stderr, "loopguard: not fully checked: "+text.Line(problem))
	}
	if e.Verdict.Decision == call.Pass {
		return nil
	}
	fmt.Println(text.Line(e.Verdict.Reason))
	return ui.Exit(ui.ExitFailed)
}
