package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/sys/store"
)

// maxTask bounds a task or a piped list, in bytes. A task goes whole into every prompt.
const maxTask = 1 << 20

// readTask returns the text of --task, or of the file that --task-file names. Text in an encoding that it would
// have to guess is refused. A run of a list has no such text.
func (f *runFlags) readTask() (string, error) {
	if f.has("tasks") {
		return "", nil
	}
	task := cmp.Or(f.tasks...)
	if len(f.taskFiles) > 0 {
		data, err := readInput(f.taskFiles[0])
		if err != nil {
			err = fmt.Errorf("cannot read the task: %w", err)
			return "", ui.Usage(err, "give it a text file, or - for stdin")
		}
		// Text decodes UTF-16 with a BOM. It leaves any other encoding as it is, for the checks below to refuse.
		task = store.Text(data)
	}
	task = strings.TrimSpace(task)
	switch {
	case task == "":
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
