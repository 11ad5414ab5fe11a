package backlog

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/backlog/setup"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// This file keeps the ignored files that a worker has made. No commit holds them, and the next task's cleaning would
// remove them.

// workersIgnoredFiles lists the files that a worker has written in a checkout, and that its commit lacks.
func workersIgnoredFiles(c checkout.Checkout, own *journal.Run) ([]string, error) {
	files, err := c.UncommittedFiles()
	if err != nil || len(files) == 0 {
		return nil, err
	}
	wasWritten := map[string]bool{}
	for _, s := range own.Steps {
		if s.Kind == journal.Work && s.After != "" {
			edits, _ := tree.Compare(own.Recorder().Blobs(), s.Span()) // The files' times still tell.
			for _, e := range edits {
				wasWritten[e.Path] = true
			}
		}
	}
	return slices.DeleteFunc(files, func(name string) bool {
		return !wasWritten[name] && !changedDuringWork(filepath.Join(c.Dir, name), own)
	}), nil
}

// changedDuringWork goes by a file's time, for the folders that checkpoints leave out, such as an ignored build.
func changedDuringWork(path string, own *journal.Run) bool {
	const clockTick = 10 * time.Millisecond // by which a file's time may lag
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	changed, _ := store.ChangeTimeAndInode(info)
	for i, s := range slices.Backward(own.Steps) {
		if s.Started.Before(changed) {
			next := own.Steps[min(i+1, len(own.Steps)-1)]
			return s.Kind == journal.Work || next.Kind == journal.Work && next.Started.Sub(changed) < clockTick
		}
	}
	return false
}

// saveIgnoredFiles copies a worker's ignored files into the history, and adds a warning to its run that says how to get
// them back. They are saved under their names in the user's tree, where a restore replaces no file that is there.
func (b *backlog) saveIgnoredFiles(c checkout.Checkout, own *journal.Run) error {
	names, err := workersIgnoredFiles(c, own)
	if err != nil || len(names) == 0 {
		return err
	}
	entry := timeline.NewEntry(timeline.Save, b.repo.Root, "the ignored files of run_loop "+own.Ref())
	entry.ID = timeline.NewID(own.ID, fmt.Sprint(len(own.Steps)))
	err = own.Recorder().Write(func(w *timeline.Writing) error {
		for _, name := range names {
			file, err := copyToHistory(w, c.Dir, name)
			if err != nil {
				return err
			}
			if file.Kind.HasContent() {
				entry.Files = append(entry.Files, file)
			}
		}
		if err := w.Put(entry); err != nil {
			return err
		}
		return w.Flush(entry)
	})
	if err != nil {
		return fmt.Errorf("its ignored files cannot be saved: %w", err)
	}
	// Each person's own install writes such files again.
	if names = slices.DeleteFunc(names, setup.IsMadeByInstall); len(names) > 0 {
		const warning = "the commit lacks what the worker wrote to %s, which git ignores; " +
			"loopguard restore %s adds the files that your tree lacks"
		own.Warnings = append(own.Warnings, fmt.Sprintf(warning, text.Line(text.Few(names, 10)), entry.ID))
	}
	return nil
}

func copyToHistory(w *timeline.Writing, dir, name string) (timeline.File, error) {
	place := filepath.Join(dir, name)
	info, err := os.Lstat(place)
	if err != nil {
		return timeline.File{}, err
	}
	file := timeline.File{Path: store.Name(name), Node: tree.NodeOf(info), IfMissing: true}
	file.Ignored = true
	if file.Kind.HasContent() {
		err = tree.Copy(context.Background(), w.Writer, place, &file.Node)
	}
	return file, err
}
