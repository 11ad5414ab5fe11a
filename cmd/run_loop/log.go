package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

func logCommand() *cobra.Command {
	var following bool
	const summary = "show a run's steps, calls and output"
	cmd := itemCommand("log [ID]", summary, func(id string, item int, asJSON bool) error {
		if asJSON && following {
			return ui.Mistake("--json prints one object, so it cannot go with --follow")
		}
		r, err := findWithItem(id, item)
		if err != nil {
			return err
		}
		if asJSON {
			return logAsJSON(r, item)
		}
		return writeLog(os.Stdout, r, item, following, text.Escape)
	})
	cmd.Flags().BoolVarP(&following, "follow", "f", false, "go on until the run ends")
	return cmd
}

// logAsJSON prints the run's result with its log as one more field. The log is not escaped for a terminal, since JSON
// has its own escapes.
func logAsJSON(r *journal.Run, item int) error {
	var log strings.Builder
	if err := writeLog(&log, r, item, false, strings.Clone); err != nil {
		return err
	}
	return ui.JSON(struct {
		journal.Result
		Log string `json:"log"`
	}{r.Result(), log.String()})
}

// writeLog writes the events of a run, or of its item, as text. style is applied to each piece. A run that began under
// format version 1 has a plain log as well, which comes first.
func writeLog(w io.Writer, r *journal.Run, item int, following bool, style func(string) string) error {
	const fix = "make it a readable file, or delete it; run_loop status needs no log"
	old, _, err := store.Open(r.File(journal.OldLogFile))
	if err == nil {
		defer old.Close()
		err = ui.CopyLines(w, old, style)
	}
	if err != nil && !store.Missing(err) {
		return ui.Failed(err, fix)
	}
	events, midLine := r.Events(), false
	if item != 0 {
		events = r.ItemStream(item).Events()
	}
	write := func(e journal.Event) {
		entry := logEntry(e)
		// A command's output may stop in the middle of a line, and the next event must start a line of its own.
		if midLine && e.Kind != journal.Printed {
			entry = "\n" + entry
		}
		midLine = !strings.HasSuffix(entry, "\n")
		fmt.Fprint(w, style(strings.ReplaceAll(entry, "\r\n", "\n")))
	}
	if following {
		look := func() { _ = events.Read(write) } // the last Read reports a failure
		if _, err := pollUntilOver(r, item, forever, look); err != nil {
			return err
		}
	}
	if err := events.Read(write); err != nil {
		return ui.Failed(err, fix)
	}
	return nil
}

// logEntry returns an event as the log shows it. Only a command's output can end in the middle of a line.
func logEntry(e journal.Event) string {
	switch e.Kind {
	case journal.Printed:
		return e.Text
	case journal.Said:
		return strings.TrimRight(e.Text, "\n") + "\n"
	case journal.Called, journal.CallFailed, journal.CallRefused:
		return taskTag(e) + callLine(e) + "\n"
	}
	return "== " + e.Time.Local().Format(time.TimeOnly) + " " + taskTag(e) + e.Text + "\n"
}
