package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/journal"
	"loopguard/internal/marker"
	"loopguard/internal/store"
	"loopguard/internal/sys/text"
)

// find loads the run with that id or, without one, the latest.
func find(id string) (*journal.Run, error) {
	root, err := runsRoot()
	if err != nil {
		return nil, err
	}
	if id == "" {
		id = latestID(root)
	}
	if id == "" {
		return nil, ui.Usage(fmt.Errorf("%w: none has been started in %s", journal.ErrNoRun, root), `start one with run_loop --task "..."`)
	}
	return load(root, id)
}

func latestID(root string) string {
	ids := journal.IDs(root)
	m, _ := marker.Read(root)
	// The marker is written first, so it can name a run that is not yet on record as the latest.
	for _, id := range []string{m.Run, marker.ReadLatest(root).ID} {
		if slices.Contains(ids, id) {
			return id
		}
	}
	return cmp.Or(ids[max(0, len(ids)-1):]...)
}

// load gives a live loop a moment to write its record, or to put it back.
func load(root, id string) (*journal.Run, error) {
	r, err := journal.Load(root, id)
	for tries := 0; errors.Is(err, journal.ErrNoRun) && tries < 20 && isLive(root); tries++ {
		time.Sleep(pollEvery)
		r, err = journal.Load(root, id)
	}
	switch {
	case errors.Is(err, journal.ErrNoRun):
		return nil, ui.Usage(err, "run_loop list shows the ids")
	case err != nil:
		return nil, ui.Usage(err, "start a new run with run_loop --task; the workspace's files are not affected")
	}
	return r, nil
}

func isLive(root string) bool {
	m, ok := marker.Read(root)
	return ok && m.Live()
}

// chosenRun parses a command's arguments, of which the only operand is a run's id.
func chosenRun(flags ui.Flags, args []string) (*journal.Run, error) {
	ids, err := flags.Operands(args, 1)
	if err != nil {
		return nil, err
	}
	return find(cmp.Or(ids...))
}

func status(flags ui.Flags, args []string) error {
	asJSON := flags.Bool("json", false, "")
	r, err := chosenRun(flags, args)
	if err != nil {
		return err
	}
	return conclude(r, 0, *asJSON)
}

func showLog(flags ui.Flags, args []string) error {
	asJSON := flags.Bool("json", false, "")
	r, err := chosenRun(flags, args)
	if err != nil {
		return err
	}
	var log io.Reader = strings.NewReader("")
	if f, _, err := store.Open(r.File(journal.LogFile)); err == nil {
		defer f.Close()
		log = f
	} else if !store.Missing(err) {
		return ui.Failed(err, "make it a readable file, or delete it; run_loop status needs no log")
	}
	if !*asJSON {
		return copyEscaped(os.Stdout, log)
	}
	text, err := io.ReadAll(log)
	if err != nil {
		return err
	}
	return ui.JSON(struct {
		journal.Result
		Log string `json:"log"`
	}{r.Result(), string(text)})
}

// copyEscaped copies what agents wrote, without letting it drive the terminal.
func copyEscaped(w io.Writer, r io.Reader) error {
	out := bufio.NewWriter(w)
	for lines := bufio.NewReaderSize(r, 64<<10); ; {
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

func list(flags ui.Flags, args []string) error {
	asJSON := flags.Bool("json", false, "")
	if _, err := flags.Operands(args, 0); err != nil {
		return err
	}
	root, err := runsRoot()
	if err != nil {
		return err
	}
	results := []journal.Result{}
	for _, id := range journal.IDs(root) {
		if r, err := journal.Load(root, id); err != nil {
			warn(err.Error())
		} else {
			r.Options.Task = cmp.Or(r.Options.Task, strings.Join(r.Options.Command, " "))
			results = append(results, r.Result())
		}
	}
	slices.SortStableFunc(results, func(a, b journal.Result) int { return a.Started.Compare(b.Started) })
	if *asJSON {
		return ui.JSON(results)
	}
	if len(results) == 0 {
		fmt.Println("No run has been started here.")
	}
	for _, r := range results {
		task, _, _ := strings.Cut(r.Task, "\n")
		fmt.Printf("%s  %-11s  %-9s  %s\n", text.Line(r.ID), r.Status, text.Count(r.Rounds, "round"), text.Clip(text.Line(task), 60))
	}
	return nil
}

// chosenRound is chosenRun for the commands that take --round, which is 0 for the whole run.
func chosenRound(flags ui.Flags, args []string) (r *journal.Run, round int, err error) {
	flags.Func("round", "", func(text string) (err error) {
		if round, err = strconv.Atoi(text); err != nil || round < 1 {
			return errors.New("rounds count from 1")
		}
		return nil
	})
	switch r, err = chosenRun(flags, args); {
	case err != nil:
	case r.Options.Command != nil:
		err = ui.Usage(fmt.Errorf("run %s wrapped another loop runner, so it has no snapshots", r.ID), "run_loop list shows the other runs")
	case round > r.Rounds():
		err = ui.Usage(fmt.Errorf("run %s has no round %d", r.ID, round), "it has "+text.Count(r.Rounds(), "round"))
	}
	return r, round, err
}
