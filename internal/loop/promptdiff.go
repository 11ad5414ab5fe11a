package loop

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/workspace/snapshot"
)

// This file writes the diff for a prompt: its bound is shared between the files, source first.

const (
	// mostPatches bounds how many files' diffs a prompt shows.
	mostPatches = 100
	// maxGenerated bounds the diff of each generated file.
	maxGenerated = 2 << 10
	// patchLimit bounds the time that making them may take.
	patchLimit = 20 * time.Second
	cutMark    = "\n[This file's diff is cut off here. Read the file itself.]\n"
)

// generated matches the files that tools write, whose diffs tell a reviewer little.
var generated = []string{
	"*.lock", "*.lockb", "*-lock.*", "*.lockfile", "go.sum", "go.work.sum", "npm-shrinkwrap.json", "packages.lock.json",
	"Package.resolved", "*.min.*", "*.map", "*.snap", "*.svg", "*.pb.go", "*_pb2.py", "*.gen.*", "*_gen.*",
	"*.generated.*", "vendor", "node_modules", "dist", "third_party",
}

func isGenerated(name string) bool {
	return slices.ContainsFunc(generated, func(glob string) bool { return config.Covers(path.Join("**", glob), name) })
}

// sourceFirst moves the generated files to the end, so that they are the first to be cut.
func sourceFirst(changes []snapshot.Change) []snapshot.Change {
	var source, rest []snapshot.Change
	for _, c := range changes {
		if isGenerated(c.Path) {
			rest = append(rest, c)
		} else {
			source = append(source, c)
		}
	}
	return append(source, rest...)
}

// promptDiff returns the run's diff of the given files, in about room bytes. The source files share the room, and
// generated files get what they leave. A diff that takes too long is cut off, and is no error.
func (l *loop) promptDiff(ctx context.Context, changes []snapshot.Change, room int) (string, error) {
	if len(changes) == 0 {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, patchLimit)
	defer cancel()
	changes = sourceFirst(changes)
	var out strings.Builder
	for _, group := range []struct {
		generated bool
		perFile   int
	}{{false, room}, {true, maxGenerated}} {
		wanted := map[string]bool{}
		for _, c := range changes[:min(len(changes), mostPatches)] {
			wanted[c.Path] = isGenerated(c.Path) == group.generated
		}
		patches, err := l.patchesOf(ctx, wanted, group.perFile)
		if err != nil && ctx.Err() == nil {
			return "", err
		}
		for i, size := range shareRoom(patches, max(0, room-out.Len())) {
			out.WriteString(cutPatch(patches[i], min(size, group.perFile)))
		}
	}
	if len(changes) > mostPatches || ctx.Err() != nil {
		fmt.Fprint(&out, "\n[The diff is cut off here. Read the other changed files themselves.]")
	}
	return validText(out.String()), nil
}

// cutPatch shortens a file's diff to limit bytes, including a mark that says so.
func cutPatch(patch string, limit int) string {
	if len(patch) <= limit {
		return patch
	}
	if limit <= len(cutMark) {
		return ""
	}
	return patch[:limit-len(cutMark)] + cutMark
}

// patchesOf returns each wanted file's diff. It keeps one byte more than most of each, so that cutPatch can tell that
// the diff was longer.
func (l *loop) patchesOf(ctx context.Context, wanted map[string]bool, most int) (patches []string, err error) {
	isWanted := func(path string) bool { return wanted[path] }
	r, w := io.Pipe()
	go func() {
		w.CloseWithError(l.snapshots.QuickDiff(ctx, w, l.spansInEffect(), isWanted))
	}()
	var files []*strings.Builder
	lines := bufio.NewReader(r)
	// A line that is longer than the buffer comes in pieces, and only its first piece can start a file's diff.
	for startsLine := true; err == nil || errors.Is(err, bufio.ErrBufferFull); startsLine = err == nil {
		var line []byte
		line, err = lines.ReadSlice('\n')
		if startsLine && strings.HasPrefix(string(line), "diff --git ") {
			files = append(files, &strings.Builder{})
		}
		if n := len(files); n > 0 {
			files[n-1].Write(line[:min(len(line), most+1-files[n-1].Len())])
		}
	}
	for _, file := range files {
		patches = append(patches, file.String())
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return patches, err
}
