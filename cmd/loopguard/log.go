package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/audit"
	"loopguard/internal/sys/text"
)

func showLog(flags ui.Flags, args []string) error {
	const onAScreen = 30
	asJSON, count := flags.Bool("json", false, ""), flags.Int("n", 0, "")
	if _, err := flags.Operands(args, 0); err != nil {
		return err
	}
	records, err := audit.Read()
	if err != nil {
		return ui.Failed(err, "remove that file, or make it readable")
	}
	if *count == 0 && ui.IsTerminal(os.Stdout) {
		*count = onAScreen
	}
	if *count > 0 {
		records = records[max(0, len(records)-*count):]
	}
	if *asJSON {
		return ui.JSON(records)
	}
	colours := map[audit.Verdict]ui.Colour{audit.Denied: ui.Red, audit.Approved: ui.Green, audit.Answered: ui.Green}
	for _, r := range records {
		what := r.Command + r.Detail
		if r.Command != "" && r.Detail != "" {
			what = r.Command + "  (" + r.Detail + ")"
		}
		verdict := cmp.Or(colours[r.Verdict], ui.Yellow).On(os.Stdout, fmt.Sprintf("%-9s", text.Line(string(r.Verdict))))
		line := fmt.Sprintf("%s  %s %-11s %-21s %s", r.Time.Local().Format("Jan _2 15:04:05"), verdict, text.Line(r.Host), text.Line(r.Rule), text.Line(what))
		fmt.Println(strings.TrimSpace(line))
	}
	if len(records) == 0 {
		fmt.Println("Nothing has been blocked, asked or left unchecked yet.")
	}
	return nil
}
