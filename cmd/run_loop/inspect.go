package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

func status(ids []string, asJSON bool) error {
	r, err := find(cmp.Or(ids...))
	if err != nil {
		return err
	}
	return conclude(r, 0, asJSON)
}

func showLog(ids []string, asJSON bool) error {
	r, err := find(cmp.Or(ids...))
	if err != nil {
		return err
	}
	var log io.Reader = strings.NewReader("")
	f, _, err := store.Open(r.File(journal.LogFile))
	if err == nil {
		defer f.Close()
		log = f
	} else if !store.Missing(err) {
		return ui.Failed(err, "make it a readable file, or delete it; run_loop status needs no log")
	}
	if !asJSON {
		return copyEscaped(os.Stdout, log)
	}
	whole, err := io.ReadAll(log)
	if err != nil {
		return err
	}
	return ui.JSON(struct {
		journal.Result
		Log string `json:"log"`
	}{r.Result(), string(whole)})
}

// copyEscaped copies what agents wrote, without letting it drive the terminal.
func copyEscaped(w io.Writer, r io.Reader) error {
	out := bufio.NewWriter(w)
	lines := bufio.NewReaderSize(r, 64<<10)
	for {
		line, err := lines.ReadSlice('\n')
		if _, err := out.WriteString(text.Escape(strings.Replace(string(line), "\r\n", "\n", 1))); err != nil {
			return err
		}
		if errors.Is(err, io.EOF) {
			return out.Flush()
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func list(_ []string, asJSON bool) error {
	root, err := runsRoot()
	if err != nil {
		return err
	}
	results := []journal.Result{}
	for _, id := range journal.IDs(root) {
		r, err := journal.Load(root, id)
		if err != nil {
			warn(err.Error())
			continue
		}
		r.Options.Task = cmp.Or(r.Options.Task, strings.Join(r.Options.Command, " "))
		results = append(results, r.Result())
	}
	slices.SortStableFunc(results, func(a, b journal.Result) int { return a.Started.Compare(b.Started) })
	if asJSON {
		return ui.JSON(results)
	}
	if len(results) == 0 {
		fmt.Println("No run has been started here.")
	}
	for _, r := range results {
		task, _, _ := strings.Cut(r.Task, "\n")
		task = text.Clip(text.Line(task), 60)
		fmt.Printf("%s  %-11s  %-9s  %s\n", text.Line(r.ID), r.Status, text.Count(r.Rounds, "round"), task)
	}
	return nil
}
