package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/sys/store"
)

// maxTask bounds a task or a list, in bytes. A task goes whole into every prompt.
const maxTask = 1 << 20

// readTask returns the text of --task, or of the file that --task-file or --tasks names. Text in an encoding that it
// would have to guess is refused.
func (f *runFlags) readTask() (string, error) {
	task := cmp.Or(f.tasks...)
	if files := slices.Concat(f.taskFiles, f.lists); len(files) > 0 {
		data, err := readInput(files[0])
		if err != nil {
			err = fmt.Errorf("cannot read the task: %w", err)
			return "", ui.Usage(err, "give it a text file, or - for stdin")
		}
		// Text decodes UTF-16 with a BOM. It leaves any other encoding as it is, for the checks below to refuse.
		task = store.Text(data)
	}
	if !f.has("tasks") { // a list's first line may be indented like the rest
		task = strings.TrimSpace(task)
	}
	switch {
	case task == "" && !f.has("tasks"):
		return "", ui.Usage(errors.New("there is no task"), `give --task "what to do", or --task-file FILE`)
	case strings.Contains(task, "\x00"):
		return "", ui.Usage(errors.New("the task is not text: it holds a NUL byte"), "save it as plain text in UTF-8")
	case len(task) > maxTask:
		err := errors.New("the task is longer than 1 MiB")
		return "", ui.Usage(err, "put bulky material in files, and name them in the task")
	case !utf8.ValidString(task):
		err := errors.New("the task is neither UTF-8 nor UTF-16 with a byte order mark")
		return "", ui.Usage(err, "save it as UTF-8, or convert it with iconv -f ENCODING -t UTF-8")
	}
	return task, nil
}

// readInput reads a file, or stdin for "-". It takes a pipe too, as from <(...), but never waits for a pipe that has no
// writer.
func readInput(name string) ([]byte, error) {
	const limit = 2*maxTask + 4 // the longest task in UTF-16, and a little more to show that it is too long
	if name == "-" {
		return io.ReadAll(io.LimitReader(os.Stdin, limit))
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}
