package main

import (
	"errors"
	"os"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog/tasklist"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// loadList reads the list that --tasks names, from dir, and says what the reading has left out. The list's own verify
// commands count as --verify, unless that was given.
func (f *runFlags) loadList(dir string) (err error) {
	f.list, err = readList(f.lists[0], f.format, dir)
	if err != nil {
		return ui.Usage(err, hint.Of(err))
	}
	for _, warning := range f.list.Warnings {
		warn(warning)
	}
	if f.verifies == nil && len(f.list.Verify) > 0 {
		f.verifies = f.list.Verify
	}
	return nil
}

// readList reads a file or a folder by its full path, since the workers are elsewhere. Stdin or a pipe can be read only
// once, so it makes a list that has no file.
func readList(name, format, dir string) (tasklist.List, error) {
	path := workspace.Join(dir, name)
	if info, err := os.Stat(path); name != "-" && (err != nil || info.IsDir() || info.Mode().IsRegular()) {
		return tasklist.Read(path, format)
	}
	data, err := readInput(name)
	if err == nil && len(data) > maxTask {
		err = hint.Add(errors.New("the piped list is longer than 1 MiB"), "save it in a file, and give that")
	}
	if err != nil {
		return tasklist.List{}, err
	}
	if name == "-" {
		name = "stdin"
	}
	return tasklist.Parse(name, store.Text(data), format)
}
