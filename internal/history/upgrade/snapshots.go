package upgrade

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"loopguard/internal/history/blob"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/runs"
)

// This file reads an old store of snapshots. A snapshot is a tree in a private git repository, and a layout.

const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// Git's modes, apart from that of a plain file.
const (
	modeNone = "000000"
	modeExec = "100755"
	modeLink = "120000"
	// modeLarge is a submodule's to git. It stood for a file that was too large to copy.
	modeLarge = "160000"
)

// Errors for a snapshot that cannot be converted.
var (
	errGone    = errors.New("a snapshot is missing")
	errDamaged = errors.New("its snapshots are damaged")
)

// snapshot names the files at one moment. Version 1 has no layout.
type snapshot struct{ tree, layout string }

// version is one file of a tree.
type version struct {
	mode string
	id   blob.ID
}

// oldSnapshots is an open store.
type oldSnapshots struct {
	dirs []string
	git  git.Git
}

// findRepositories returns the private repositories of a home. Version 1 named its own .git, and a home that has taken
// in another's runs may have both.
func findRepositories(home runs.Home) (dirs []string) {
	for _, name := range []string{".git", "git"} {
		if dir := home.Path(runs.OldStore, name); workspace.Exists(filepath.Join(dir, "objects")) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// openSnapshots reads the objects in dirs through a new repository in scratch. So nothing else in dirs is trusted, or
// need be whole.
func openSnapshots(ctx context.Context, dirs []string, scratch string) (oldSnapshots, error) {
	var lenders string
	for _, dir := range dirs {
		objects := filepath.Join(dir, "objects")
		// Git would take a store that it may not read for an empty one.
		if _, err := os.ReadDir(objects); err != nil {
			return oldSnapshots{}, err
		}
		lenders += filepath.ToSlash(objects) + "\n"
	}
	err := os.RemoveAll(scratch)
	if err == nil {
		err = store.WriteFile(filepath.Join(scratch, "objects", "info", "alternates"), []byte(lenders), 0o600)
	}
	g := git.Isolated(ctx, scratch).WithEnv("GIT_DIR=" + scratch)
	if err == nil {
		_, err = g.Text("init", "--quiet", "--bare", "--template=", "--object-format=sha1")
	}
	return oldSnapshots{dirs, g}, err
}

// asDamage marks a failure of git as the store's fault.
func (o oldSnapshots) asDamage(err error) error {
	if err == nil || o.git.Ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("%w: %w", errDamaged, err)
}

// sizes returns the size of each of the objects that is stored.
func (o oldSnapshots) sizes(ids []blob.ID) (map[blob.ID]int64, error) {
	var question, answer strings.Builder
	for _, id := range ids {
		question.WriteString(id.String() + "\n")
	}
	err := o.git.Run(strings.NewReader(question.String()), &answer, "cat-file", "--batch-check", "--buffer")
	sizes := map[blob.ID]int64{}
	for line := range strings.Lines(answer.String()) {
		if fields := strings.Fields(line); len(fields) == 3 {
			id, _ := blob.ParseID(fields[0])
			sizes[id], _ = strconv.ParseInt(fields[2], 10, 64)
		}
	}
	return sizes, o.asDamage(err)
}

// differences returns what the tree after has at each path where the tree before has something else.
func (o oldSnapshots) differences(before, after string) (map[string]version, error) {
	id, ok := blob.ParseID(after)
	if !ok {
		return nil, errGone
	}
	records, err := o.git.List(nil, "diff-tree", "-r", "-z", "--raw", "--no-renames", before, after, "--")
	if err != nil {
		if found, err := o.sizes([]blob.ID{id}); err == nil && len(found) == 0 {
			return nil, errGone
		}
		return nil, o.asDamage(err)
	}
	versions := map[string]version{}
	for ; len(records) >= 2; records = records[2:] {
		fields := strings.Fields(records[0]) // two modes, two objects and a letter
		if len(fields) != 5 {
			return nil, fmt.Errorf("git diff-tree printed %q", records[0])
		}
		id, _ := blob.ParseID(fields[3])
		versions[records[1]] = version{fields[1], id}
	}
	return versions, nil
}

// copyContents stores those of the contents that the history lacks. Git and the history name a content alike.
func (o oldSnapshots) copyContents(w *blob.Writer, sizes map[blob.ID]int64) error {
	var ids []blob.ID
	var names []string
	for id := range sizes {
		if !w.Has(id) {
			ids, names = append(ids, id), append(names, id.String())
		}
	}
	var writeErr error
	err := o.git.EachBlob(names, func(i int, content io.Reader) error {
		_, err := w.PutStream(o.git.Ctx, content, sizes[ids[i]])
		if _, isDisks := errors.AsType[*fs.PathError](err); isDisks || errors.Is(err, blob.ErrDiskFull) {
			writeErr = err
		}
		return err
	})
	if writeErr != nil {
		return writeErr
	}
	return o.asDamage(err)
}

// layout is what a git tree cannot hold of a snapshot.
type layout map[spot]facts

type spot struct {
	kind byte
	path string
}

type facts struct {
	mode     fs.FileMode
	identity string
}

// The kinds of spot that a checkpoint has a use for.
const (
	usualMode  = 'u' // of a new folder, by the umask; it has no path
	folder     = 'd'
	oddMode    = 'm' // a file whose permissions are not the usual ones
	leftOut    = 'o' // ignored or unreadable
	unrecorded = 'x' // a .git, or a file that is too large
	movedIn    = 'f' // a file that came from where nothing was recorded
	written    = 'w' // has, in place of an identity, the size and the time of a file that is left out
)

func (l layout) has(kind byte, path string) bool {
	_, ok := l[spot{kind, path}]
	return ok
}

// isWhole is false for version 1, which has no folders and few modes.
func (l layout) isWhole() bool { return l.has(usualMode, "") }

// note reads a file that is kept beside the objects.
func (o oldSnapshots) note(names ...string) (text string, err error) {
	const longest = 1 << 30
	var data []byte
	for _, dir := range o.dirs {
		if data, err = store.ReadFile(filepath.Join(dir, filepath.Join(names...)), longest); !store.Missing(err) {
			break
		}
	}
	return string(data), err
}

func (o oldSnapshots) layoutOf(s snapshot) (layout, error) {
	if s.layout == "" {
		return o.version1Layout(s.tree), nil
	}
	text, err := o.note("layouts", s.layout)
	if store.Missing(err) {
		return nil, errGone
	}
	if err != nil {
		return nil, err
	}
	if store.Digest(text) != s.layout {
		return nil, errDamaged
	}
	l := layout{}
	for _, record := range git.SplitRecords(text) {
		if parts := strings.SplitN(record, " ", 4); len(parts) == 4 && len(parts[0]) == 1 {
			mode, _ := strconv.ParseUint(parts[1], 8, 32)
			l[spot{parts[0][0], parts[3]}] = facts{fs.FileMode(mode), parts[2]}
		}
	}
	return l, nil
}

// version1Layout is made of that format's two notes: what each tree left out, and the files that were ever private.
func (o oldSnapshots) version1Layout(tree string) layout {
	l := layout{}
	omitted, _ := o.note("left-out", tree) // Most trees have none.
	for _, path := range git.SplitRecords(omitted) {
		l[spot{leftOut, strings.TrimSuffix(path, "/")}] = facts{}
	}
	private, _ := o.note("private")
	for _, path := range git.SplitRecords(private) {
		l[spot{oddMode, path}] = facts{mode: 0o600}
	}
	return l
}
