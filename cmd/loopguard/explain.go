package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/call"
	"loopguard/internal/hook"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

func explainCommand() *cobra.Command {
	const summary = "show a shell command's effects, verdict and rule, without running it"
	var inLoop, isPowerShell bool
	cmd := ui.JSONCommand("explain COMMAND...", summary, func(words []string, asJSON bool) error {
		action := call.Action{Kind: call.Shell, Text: strings.Join(words, " ")}
		if len(words) == 0 {
			return ui.Mistake("there is no command to explain")
		}
		if isPowerShell {
			action.Dialect = call.PowerShell
		}
		return explain(action, inLoop, asJSON)
	})
	cmd.Flags().BoolVar(&inLoop, "in-loop", false, "judge it as if a loop were live")
	cmd.Flags().BoolVar(&isPowerShell, "powershell", false, "read it as PowerShell")
	return cmd
}

// endOwnFlags puts "--" before a command that was given without quotes, as in "explain ls -la", because the flags after
// its name are the command's own. After a quoted command, they are still explain's.
func endOwnFlags(args []string) []string {
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		if strings.HasPrefix(args[i], "-") {
			continue
		}
		if strings.ContainsAny(args[i], " \n") {
			break
		}
		return slices.Insert(args, i, "--")
	}
	return args
}

// explain prints what the hook would make of an action in the current folder.
func explain(action call.Action, inLoop, asJSON bool) error {
	e, err := judgeHere(action, inLoop)
	if err != nil {
		return err
	}
	effects := e.Effects.Describe()
	verdict := cmp.Or(string(e.Verdict.Decision), "pass")
	if asJSON {
		return ui.JSON(struct {
			Effects  []string    `json:"effects"`
			Writes   []writeJSON `json:"writes"`
			Saves    []string    `json:"saves"`
			Verdict  string      `json:"verdict"`
			Rule     string      `json:"rule,omitempty"`
			Reason   string      `json:"reason,omitempty"`
			Problems []string    `json:"problems,omitempty"`
		}{effects, writesAsJSON(e.Effects), e.Saves, verdict, e.Verdict.Rule, e.Verdict.Reason, e.Problems})
	}
	if len(effects) == 0 {
		effects = []string{"none that is known"}
	}
	for _, effect := range effects {
		printRow("effect", effect)
	}
	if saved := savedInWords(e); len(saved) > 0 {
		printRow("saves", text.Few(saved, 5))
	}
	for _, problem := range e.Problems {
		printRow("problem", problem)
	}
	printRow("verdict", verdict)
	if e.Verdict.Decision != call.Pass {
		printRow("rule", e.Verdict.Rule)
		printRow("reason", e.Verdict.Reason)
	}
	return nil
}

// writeJSON is a write as explain --json shows it.
type writeJSON struct {
	Op   call.Op `json:"op"`
	Path string  `json:"path"`
}

// writesAsJSON lists a command's writes. The list is never nil, so that JSON has an array.
func writesAsJSON(effects *call.Effects) []writeJSON {
	all := []writeJSON{}
	for _, w := range effects.Writes {
		all = append(all, writeJSON{w.Op, call.Show(filepath.Clean(w.Path))})
	}
	return slices.Compact(all)
}

// judgeHere asks the hook for its verdict on an action in the current folder. Nothing is run or recorded.
func judgeHere(action call.Action, inLoop bool) (hook.Explanation, error) {
	dir, err := os.Getwd()
	if err != nil {
		return hook.Explanation{}, ui.Failed(err, "cd into the project first")
	}
	return hook.Explain(dir, action, inLoop), nil
}

func checkJobCommand() *cobra.Command {
	const summary = "for schedulers: exit 1 if a job would stop the agent's host"
	job := call.Action{Kind: call.Schedule}
	cmd := ui.Command("check-job", summary, func([]string) error { return checkJob(job) })
	cmd.Flags().StringVar(&job.Text, "prompt", "", "the `TEXT` that the job gives an agent")
	cmd.Flags().StringVar(&job.Script, "script", "", "the `FILE` that the job runs")
	return cmd
}

// checkJob exits 1, with the reason on stdout, if the hook would refuse to schedule the job.
func checkJob(job call.Action) error {
	e, err := judgeHere(job, false)
	if err != nil {
		return err
	}
	for _, problem := range e.Problems {
		ui.Warn(program, "not fully checked: "+problem)
	}
	if e.Verdict.Decision == call.Pass {
		return nil
	}
	fmt.Println(text.Line(e.Verdict.Reason))
	return ui.Exit(ui.ExitFailed)
}

// savedInWords names what the hook would save, as a person in the current folder would.
func savedInWords(e hook.Explanation) (names []string) {
	fromHere := func(path string) string {
		if name, isBelow := workspace.Relative(workingFolder(), path); isBelow && name != "." {
			return name
		}
		return path
	}
	for _, dir := range e.Checkpoints {
		names = append(names, "a checkpoint of "+fromHere(dir))
	}
	for _, path := range e.Saves {
		names = append(names, fromHere(path))
	}
	for _, id := range e.Commits {
		names = append(names, fmt.Sprintf("the commit %.7s", id))
	}
	return names
}
