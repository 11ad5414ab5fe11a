package stake

import (
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// largestList bounds a file of paths. The targets of a longer one get only the checkpoint of the call's folder.
const largestList = 4 << 20

// listedWrites returns a write for each path in the files from which a call takes its targets. A list may name what no
// checkpoint holds, such as a large file or one in another folder.
func listedWrites(e *call.Effects) (writes []call.Write) {
	for _, u := range e.Unplaced {
		if u.ListedIn == "" || u.Dir == "" {
			continue
		}
		text, _ := store.ReadFile(u.ListedIn, largestList) // The call itself may be about to make it.
		for _, name := range namesIn(string(text), u.Dir) {
			path := workspace.Join(u.Dir, name)
			writes = append(writes, call.Write{Op: u.Op, Path: path, Entry: u.Entry, Tree: u.Tree})
		}
	}
	return writes
}

// namesIn returns the lines of a list. A line that names nothing in dir is taken for several names, or a quoted one.
func namesIn(list, dir string) (names []string) {
	endsLine := func(r rune) bool { return r == '\n' || r == '\r' || r == 0 }
	for line := range strings.FieldsFuncSeq(list, endsLine) {
		if workspace.Exists(workspace.Join(dir, line)) {
			names = append(names, line)
		} else {
			names = append(append(names, strings.Trim(line, `"'`)), strings.Fields(line)...)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
