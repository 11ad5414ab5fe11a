package backlog

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/backlog/tasklist"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/text"
)

// This file watches the list's file while a backlog runs.

const (
	// settleTime is how long a changed list must lie still before it counts. A file that is being written can be a
	// valid list at any moment, with its last task cut short.
	settleTime = time.Second
	// longestUnsettled keeps a list that is rewritten all the time from holding the backlog up.
	longestUnsettled = 10 * time.Second
)

// unreadableList starts the warning that the list cannot be read.
const unreadableList = "the list cannot be read, so its last reading stands"

var errCutOff = errors.New("it breaks off in the middle of a line")

// listWatch is what a session knows of the list's file. Only the scheduler uses it, apart from isOutdated.
type listWatch struct {
	// isOutdated means that a task has stopped without landing, so an edit that came too late for it now counts. The
	// backlog's mutex guards it.
	isOutdated bool
	// seen is the file's stamp at the last look, and seenSince the time at which it first had that stamp.
	seen      string
	seenSince time.Time
	// taken is the stamp of the last file that was read after it had settled.
	taken string
	// unsettledSince is zero unless a change is waiting to settle.
	unsettledSince time.Time
	last           tasklist.List
	landed         Landed
}

// followList reads the list again if its file has changed, and applies that reading. It reports false while a change
// has yet to settle, since no task may then start and the backlog may not end.
func (b *backlog) followList() (isSettled bool) {
	source, w := b.run.Backlog.List, &b.listWatch
	if source == nil || !source.IsOnDisk {
		return true
	}
	stamp, written := stampOf(source.Path(b.repo.Root))
	b.mu.Lock()
	if w.isOutdated {
		w.isOutdated, w.taken = false, ""
	}
	b.mu.Unlock()
	if stamp == w.taken {
		return true
	}
	isStill := w.isStill(stamp, written)
	list, err := w.read(b.repo, b.run.Backlog)
	if !isStill {
		b.mu.Lock()
		defer b.mu.Unlock()
		// A file that says nothing new needs no wait, as when a backlog starts with a list that was just written.
		if err == nil && !changesItems(b.run, list, w.landed) {
			w.last, w.unsettledSince = list, time.Time{}
		}
		return w.unsettledSince.IsZero()
	}
	if now, _ := stampOf(source.Path(b.repo.Root)); now == stamp {
		w.taken = stamp
	} else if time.Since(w.unsettledSince) < longestUnsettled {
		return false // It was written to while it was read.
	}
	w.unsettledSince = time.Time{}
	b.applyReading(list, err)
	return true
}

// isStill reports whether the file has kept its stamp for long enough. The file's own time spares the wait for a list
// that was edited a while ago.
func (w *listWatch) isStill(stamp string, written time.Time) bool {
	now := time.Now()
	if stamp != w.seen {
		w.seen, w.seenSince = stamp, now
	}
	if w.unsettledSince.IsZero() {
		w.unsettledSince = now
	}
	wasWrittenLongAgo := !written.IsZero() && now.Sub(written) >= settleTime
	return wasWrittenLongAgo || now.Sub(w.seenSince) >= settleTime || now.Sub(w.unsettledSince) >= longestUnsettled
}

// read reads the list as it is now.
func (w *listWatch) read(repo *checkout.Repo, b *journal.Backlog) (list tasklist.List, err error) {
	if path := b.List.Path(repo.Root); b.List.IsFormatChosen {
		list, err = tasklist.Read(path, b.List.Format)
	} else {
		list, err = tasklist.ReadAgain(path, b.List.Format)
	}
	if err == nil && list.IsCutOff(w.last) {
		err = errCutOff
	}
	if err == nil && w.landed == nil {
		w.landed, err = FindLanded(repo, b.Base)
	}
	return list, err
}

// applyReading takes a reading into the record and says what it has changed, or warns that there is none.
func (b *backlog) applyReading(list tasklist.List, readErr error) {
	w := &b.listWatch
	var news []string
	_ = b.update(func() { // The backlog reports a failed save when it ends.
		r := b.run
		r.Warnings = slices.DeleteFunc(r.Warnings, func(w string) bool { return strings.HasPrefix(w, unreadableList) })
		if readErr != nil {
			warning := fmt.Sprintf("%s: %v; %s", unreadableList, readErr, hint.Of(readErr))
			news = []string{strings.TrimSuffix(warning, "; ")}
			r.Warnings = append(r.Warnings, news...)
			return
		}
		before := slices.Clone(r.Backlog.Items)
		TakeReading(r.Backlog, r.Root, list, w.landed)
		news = describeNews(before, r.Backlog.Items)
		for _, warning := range list.Warnings {
			if w.last.Tasks != nil && !slices.Contains(w.last.Warnings, warning) {
				news = append(news, warning)
			}
		}
		w.last = list
	})
	for _, line := range news {
		b.emit(journal.Event{Kind: journal.Notice, Text: line})
	}
}

// describeNews says which items a reading has added, reworded, closed or opened.
func describeNews(before, after []journal.Item) (news []string) {
	for i, item := range after {
		what := ""
		switch {
		case item.Ticked && i < len(before) && !before[i].Ticked:
			what = "is skipped, since " + item.Reason
		case item.Ticked:
		case i >= len(before) || before[i].Ticked:
			what = "has joined from the list"
		case !tasklist.SameWords(item.Text, before[i].Text):
			what = "has new words in the list"
		}
		if what != "" {
			news = append(news, fmt.Sprintf("task %d %s: %s", item.Item, what, text.Clip(item.Title, 80)))
		}
	}
	return news
}

// afterReading returns a copy of a backlog as a reading would leave it.
func afterReading(r *journal.Run, list tasklist.List, landed Landed) journal.Backlog {
	b := *r.Backlog
	b.Items, b.List = slices.Clone(b.Items), new(*b.List)
	TakeReading(&b, r.Root, list, landed)
	return b
}

// changesItems reports whether a reading would change anything in a backlog.
func changesItems(r *journal.Run, list tasklist.List, landed Landed) bool {
	skipBlockedItems(r.Backlog) // A reading does so too, which is no change.
	b := afterReading(r, list, landed)
	return b.Above != r.Backlog.Above || !reflect.DeepEqual(b.Items, r.Backlog.Items)
}

// ListHasNews reports whether a backlog that is done has a reason to be resumed: its list has a task that it has not
// run, has new words for one that has landed, or cannot be read.
func ListHasNews(r *journal.Run) bool {
	if list := r.Backlog.List; list == nil || !list.IsOnDisk {
		return false
	}
	var w listWatch
	list, err := w.read(openRepo(r), r.Backlog)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) // A list is often thrown away once it is done.
	}
	isNews := func(item journal.Item) bool {
		return item.IsLeft() || item.IsReworded && !r.Backlog.Items[item.Item-1].IsReworded
	}
	return slices.ContainsFunc(afterReading(r, list, w.landed).Items, isNews)
}

// stampOf returns a text that changes whenever a list's file, or any file in its folder, is written. It also returns
// the time of the last such write, or zero if there is no file.
func stampOf(path string) (stamp string, written time.Time) {
	var stamps strings.Builder
	stamps.WriteString(path)
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // The reader says what is wrong.
		}
		if info, err := entry.Info(); err == nil {
			fmt.Fprintln(&stamps, name, info.Size(), info.Mode(), info.ModTime().UnixNano())
			if info.ModTime().After(written) {
				written = info.ModTime()
			}
		}
		return nil
	})
	return stamps.String(), written
}
