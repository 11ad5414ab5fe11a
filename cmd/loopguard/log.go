package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/event/audit"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

func logCommand() *cobra.Command {
	var count int
	cmd := ui.JSONCommand("log", "show what was blocked, asked or left unchecked", func(_ []string, asJSON bool) error {
		return showLog(count, asJSON)
	})
	cmd.Flags().IntVarP(&count, "count", "n", 0, "only the last `COUNT` records; default: 30 on a terminal, else all")
	return cmd
}

// showLog prints the last count records of the hook's log. With 0 it prints all, or on a terminal a screenful.
func showLog(count int, asJSON bool) error {
	const onAScreen = 30
	records, err := audit.Read()
	// Records of a later version are a warning and no failure, since the others can still be shown.
	if errors.Is(err, store.ErrNewer) {
		ui.Warn("loopguard", err.Error())
	} else if err != nil {
		return ui.Failed(err, "remove that file, or make it readable")
	}
	if count == 0 && ui.IsTerminal(os.Stdout) {
		count = onAScreen
	}
	if count > 0 {
		records = records[max(0, len(records)-count):]
	}
	if asJSON {
		return ui.JSON(records)
	}
	colours := map[audit.Verdict]ui.Colour{audit.Denied: ui.Red, audit.Approved: ui.Green, audit.Answered: ui.Green}
	for _, r := range records {
		what := r.Command + r.Detail
		if r.Command != "" && r.Detail != "" {
			what = r.Command + "  (" + r.Detail + ")"
		}
		when := r.Time.Local().Format("Jan _2 15:04:05")
		// The verdict is padded before it is coloured, or the colour codes would count towards its width.
		verdict := fmt.Sprintf("%-9s", text.Line(string(r.Verdict)))
		verdict = cmp.Or(colours[r.Verdict], ui.Yellow).On(os.Stdout, verdict)
		line := fmt.Sprintf("%s  %s %-11s %-21s ", when, verdict, text.Line(r.Host), text.Line(r.Rule))
		fmt.Println(strings.TrimSpace(line + text.Line(what)))
	}
	if len(records) == 0 {
		fmt.Println("Nothing has been blocked, asked or left unchecked yet.")
	}
	return nil
}
