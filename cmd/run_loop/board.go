package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// drawBoard returns a backlog's tasks, one to a row, in no more rows than the terminal has. It leaves the cursor at the
// board's top, from where the board can be erased even after a resize has wrapped its rows.
func drawBoard(out *os.File, tasks []journal.Task) string {
	width, height, err := term.GetSize(int(out.Fd()))
	// Some terminals report no size, or a size of zero.
	if err != nil || width < 2 || height < 3 {
		width, height = 80, 24
	}
	shown, hidden := tasksToShow(tasks, height-2)
	var rows []string
	for _, t := range shown {
		rows = append(rows, boardRow(out, t, width-1))
	}
	if hidden > 0 {
		rows = append(rows, runewidth.Truncate(fmt.Sprintf("    and %d more", hidden), width-1, "…"))
	}
	if len(rows) == 0 {
		return ""
	}
	return wrapOff + strings.Join(rows, "\n") + wrapOn + "\r" + strings.Repeat(cursorUp, len(rows)-1)
}

// tasksToShow picks at most so many tasks, in the order of the list. Those that are over and need no one are the first
// to be left out.
func tasksToShow(tasks []journal.Task, most int) (shown []journal.Task, hidden int) {
	order := []journal.Status{
		journal.Running, journal.Failed, journal.Waiting, journal.Done, journal.Skipped, journal.Dropped,
	}
	shown = slices.Clone(tasks)
	slices.SortStableFunc(shown, func(a, b journal.Task) int {
		return cmp.Compare(slices.Index(order, a.Status), slices.Index(order, b.Status))
	})
	shown = shown[:min(len(shown), most)]
	slices.SortFunc(shown, func(a, b journal.Task) int { return cmp.Compare(a.Item, b.Item) })
	return shown, len(tasks) - len(shown)
}

// boardRow fits one task into width columns. It drops the time and the cost on a narrow terminal, and shares what is
// left between the title and the news.
func boardRow(out *os.File, t journal.Task, width int) string {
	const roomForFigures, longestTitle = 60, 40
	word := taskWord(t)
	lead, figures := fmt.Sprintf("%3d %-9s ", t.Item, word), ""
	if width >= roomForFigures {
		figures = fmt.Sprintf(" %6s %6s  ", taskTime(t), taskPrice(t))
	}
	room := width - len(lead) - len(figures)
	if room < 2 {
		return runewidth.Truncate(lead, width, "")
	}
	titleRoom := min(longestTitle, room*2/5)
	title := runewidth.FillRight(runewidth.Truncate(oneLine(t.Title), titleRoom, "…"), titleRoom)
	figures = cmp.Or(figures, " ")
	news := runewidth.Truncate(oneLine(taskNews(t)), width-len(lead)-titleRoom-len(figures), "…")
	// The colour goes on last, since its codes would count towards the widths above.
	if t.Status != journal.Waiting && t.Status != journal.Skipped {
		lead = colourOf(word).On(out, lead)
	}
	return strings.TrimRight(lead+title+figures+news, " ")
}

// oneLine escapes a text, and turns each run of white space in it into one space.
func oneLine(s string) string { return text.Line(strings.Join(strings.Fields(s), " ")) }

// taskNews is the last column of the board: what a task is doing, or how it has ended.
func taskNews(t journal.Task) string {
	switch t.Status {
	case journal.Running:
		return activity(t)
	case journal.Done:
		return fmt.Sprintf("%.7s, %s", t.Commit, text.Count(t.Rounds, "round"))
	}
	return t.Reason
}

func taskTime(t journal.Task) string {
	if t.Seconds == 0 {
		return ""
	}
	return text.Length(time.Duration(t.Seconds) * time.Second)
}

func taskPrice(t journal.Task) string {
	if t.Cost == 0 {
		return ""
	}
	return fmt.Sprintf("$%.2f", t.Cost)
}
