// Package tasklist reads the task lists that people and their planning tools write, into one model.
//
// [Read] takes a file or a Backlog.md folder, and [Parse] takes text. Both give a [List] whose tasks are in the order
// of work, or an error with a hint. They never guess: a list that could be read in two ways is refused by line, unless
// the caller names the format. To carry a list out:
//
//   - [List.Prompt] is what a task's worker is told.
//   - Task.After names the tasks that must land first, and List.OneAtATime forbids work side by side.
//   - [ReadAgain] and [Match] find the tasks again after an edit, and [Digests] name one in a commit.
//   - [Tick] marks a task as done in the list's text. Give it List.Format, and for a folder the text of Task.File.
//
// Each format has a file of its own and a row in formats.go. Its reader turns a document (scan.go and outline.go) or
// JSON into drafts, which name each other as the list does. Then link.go checks those, orders them and numbers them.
package tasklist

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// MostItems bounds the open tasks of a list.
const MostItems = 500

// mostBytes bounds a list's file. A tracker's export keeps every closed task, so it may be large.
const mostBytes = 16 << 20

// List is a list of tasks, whatever format it was written in.
type List struct {
	Format     string
	Path       string   // as it was given to Read, or the name given to Parse
	Verify     []string // the commands that the list says must pass
	Papers     []string // the files and folders that explain the list, named from where Path is
	Context    string   // the text that is for every task
	OneAtATime bool     // the order matters, though the list does not say which task needs which
	Warnings   []string // what the reading has left out, and the user may have meant as work
	Tasks      []Task
	IsOnDisk   bool // it has a file, so it can be read again

	text string // that of its file
}

// Task is one unit of work. Its number is its place in List.Tasks, from 1.
type Task struct {
	// Key is the format's own ID, such as "T004" or "2.1", or else the title. No two tasks of a list share one.
	Key   string
	Title string
	// Body is the whole of the task as it is written, with its title.
	Body string
	// Context is the text that is for this task and its neighbours, such as their heading.
	Context string
	// After has the numbers of the task's direct predecessors, open or not.
	After []int
	Open  bool
	// Skip says why the task is not open, as in "it is ticked".
	Skip string
	// OpenBoxes counts the boxes that Tick would tick.
	OpenBoxes int
	// Section is the words of the headings that the task stands under, or "".
	Section string
	// RepeatInSection counts the earlier tasks that have the same words and the same Section.
	RepeatInSection int
	// HasTwin means that any other task has the same words.
	HasTwin bool
	// File is the task's own file, in a list that is a folder.
	File string
}

// Read reads the list in a file, or in a Backlog.md folder, and finds the papers beside it. A format of "" is told
// from the content.
func Read(path, format string) (List, error) {
	info, err := os.Stat(path)
	if err != nil {
		return List{}, cannotRead(err)
	}
	read := readFile
	if info.IsDir() {
		read = readFolder
	}
	r, err := read(path, format)
	if err != nil {
		return List{}, err
	}
	list, err := r.link(path)
	if err != nil {
		return List{}, err
	}
	list.Papers = findPapers(cmp.Or(r.drafts[0].File, path), r.papers)
	list.IsOnDisk = true
	return list, nil
}

// Parse reads a list that has no file, such as one from stdin. The name is used in errors and prompts.
func Parse(name, text, format string) (List, error) {
	r, err := readText(name, text, format)
	if err != nil {
		return List{}, err
	}
	return r.link(name)
}

func readFile(path, format string) (reading, error) {
	data, err := store.ReadFile(path, mostBytes)
	if err != nil {
		return reading{}, cannotRead(err)
	}
	return readText(path, store.Text(data), format)
}

func readText(name, content, format string) (r reading, err error) {
	content = text.WithoutColours(content)
	switch {
	case strings.Contains(content, "\x00"):
		err = hint.Add(errors.New("the list is not text: it holds a NUL byte"), "save it as plain text in UTF-8")
	case !utf8.ValidString(content):
		err = hint.Add(errors.New("the list is neither UTF-8 nor UTF-16 with a byte order mark"),
			"save it as UTF-8, or convert it with iconv -f ENCODING -t UTF-8")
	default:
		r, err = readAs(name, content, format)
		r.text = content
	}
	if err != nil {
		return r, fmt.Errorf("%s: %w", name, err)
	}
	return r, nil
}

func cannotRead(err error) error {
	err = fmt.Errorf("cannot read the list: %w", err)
	return hint.Add(err, "give a text file, a Backlog.md folder, or - for stdin")
}

// refuse returns an error about one line of a list, with its fix.
func refuse(line int, problem, fix string) error {
	return hint.Add(fmt.Errorf("line %d: %s", line, problem), fix)
}
