package loop

import (
	"io/fs"
	"path/filepath"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
)

// This file lends a task's agents copies of its list and of the papers beside it. Those lie in the user's tree and may
// not be committed, and most hosts read nothing outside the folder that they work in.

// mostPaperBytes bounds what is copied for one step.
const mostPaperBytes = 16 << 20

// lendPapers copies the task's papers to lentFolder, and returns the folder that has them, or "". A paper that cannot
// be copied is left out, since the prompt also names the original.
func (l *loop) lendPapers() string {
	if l.Task == nil || len(l.Task.Papers) == 0 || runs.Hide(l.run.Root) != nil {
		return ""
	}
	folder := filepath.Join(l.lentFolder(), "papers")
	room := int64(mostPaperBytes)
	for _, paper := range l.Task.Papers {
		from := l.Task.Origin
		if paper = workspace.Resolve(paper); !workspace.Contains(from, paper) {
			from = filepath.Dir(paper)
		}
		_ = filepath.WalkDir(paper, func(path string, entry fs.DirEntry, _ error) error {
			if entry == nil || !entry.Type().IsRegular() {
				return nil
			}
			name, _ := workspace.Relative(from, path)
			if content, err := store.ReadFile(path, room); err == nil {
				room -= int64(len(content))
				return store.WriteFile(filepath.Join(folder, name), content, 0o644)
			}
			return nil
		})
	}
	if !workspace.IsDir(folder) {
		return ""
	}
	return folder
}
