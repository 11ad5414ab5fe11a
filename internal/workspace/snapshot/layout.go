package snapshot

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
)

// layout is what undo needs of a state that a git tree cannot hold. It gives the state no new name.
type layout map[spot]facts

type spot struct {
	kind kind
	path string
}

type facts struct {
	mode fs.FileMode
	id   string // follows it through a move; see store.Stamp
}

type kind byte

const (
	usualMode  kind = 'u' // of a new folder, by the umask; it has no path
	folder     kind = 'd' // any that is not left out
	oddMode    kind = 'm' // a file whose permissions are not the usual ones
	leftOut    kind = 'o' // ignored or unreadable; of a folder, all in it is too
	unrecorded kind = 'x' // a .git, or a file that is too large
	// foreign is a recorded file that was not made there, but moved in from where nothing is recorded.
	foreign kind = 'f'
	// written has, as its id, the size and time of a file that is left out.
	written kind = 'w'
	// lastVersion has, as its id, the content of a file at the moment that it ceased to be recorded.
	lastVersion kind = 'v'
)

const maxLayout = 1 << 30

func (l layout) has(k kind, path string) bool {
	_, ok := l[spot{k, path}]
	return ok
}

// hides reports whether path, or a folder above it, is left out.
func (l layout) hides(path string) bool {
	for dir := range parents(path) {
		if l.has(leftOut, dir) {
			return true
		}
	}
	return l.has(leftOut, path)
}

// isKnown is false for a state of format version 1, which has no folders and few modes.
func (l layout) isKnown() bool { return l.has(usualMode, "") }

// modeOf is the permissions of a recorded file, and false if only the umask can say.
func (l layout) modeOf(path string, isExec bool) (fs.FileMode, bool) {
	odd, isOdd := l[spot{oddMode, path}]
	mode := cmp.Or(l[spot{usualMode, ""}].mode, 0o777)
	if !isExec {
		mode &^= 0o111
	}
	if isOdd {
		return withExec(odd.mode, isExec), true
	}
	return mode, l.isKnown()
}

func withExec(mode fs.FileMode, isExec bool) fs.FileMode {
	switch was := mode&0o100 != 0; {
	case isExec && !was:
		return mode | 0o100 | mode&0o044>>2
	case !isExec && was:
		return mode &^ 0o111
	}
	return mode
}

func permissions(info fs.FileInfo) fs.FileMode {
	return info.Mode() & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
}

func (l layout) encode() string {
	records := make([]string, 0, len(l))
	for at, f := range l {
		records = append(records, fmt.Sprintf("%c %o %s %s", at.kind, uint32(f.mode), f.id, at.path))
	}
	slices.Sort(records)
	return git.JoinRecords(records)
}

func decodeLayout(text string) layout {
	l := layout{}
	for _, record := range git.SplitRecords(text) {
		if parts := strings.SplitN(record, " ", 4); len(parts) == 4 && len(parts[0]) == 1 {
			mode, _ := strconv.ParseUint(parts[1], 8, 32)
			l[spot{kind(parts[0][0]), parts[3]}] = facts{fs.FileMode(mode), parts[2]}
		}
	}
	return l
}

// saveLayout returns its name.
func (s *Store) saveLayout(l layout) (string, error) {
	text := l.encode()
	name := store.Digest(text)
	s.remember(name, l)
	return name, writeIfChanged(s.own("layouts", name), text)
}

// remember keeps the layouts that a long run asks for again and again, and no more.
func (s *Store) remember(name string, l layout) {
	const most = 16
	if len(s.layouts) >= most {
		clear(s.layouts)
	}
	s.layouts[name] = l
}

// layoutOf is a state's layout, which must not be changed.
func (s *Store) layoutOf(state State) (layout, error) {
	if state.Layout == "" {
		return s.version1Layout(state.Tree), nil
	}
	if l, known := s.layouts[state.Layout]; known {
		return l, nil
	}
	data, err := store.ReadFile(s.own("layouts", state.Layout), maxLayout)
	if err != nil || store.Digest(string(data)) != state.Layout {
		return nil, ErrMissing
	}
	l := decodeLayout(string(data))
	s.remember(state.Layout, l)
	return l, nil
}

// version1Layout is made of that format's two notes: what each tree left out, and the files that were ever private.
func (s *Store) version1Layout(tree Tree) layout {
	l := layout{}
	note := func(names ...string) []string {
		data, _ := store.ReadFile(s.own(names...), maxLayout) // most trees have none
		return git.SplitRecords(string(data))
	}
	for _, path := range note("left-out", string(tree)) {
		l[spot{leftOut, strings.TrimSuffix(path, "/")}] = facts{}
	}
	for _, path := range note("private") {
		l[spot{oddMode, path}] = facts{mode: 0o600}
	}
	return l
}
