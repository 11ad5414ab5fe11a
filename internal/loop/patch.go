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
	mostPatches  = 100
	maxGenerated = 2 << 10 // of each such file
	patchLimit   = 20 * time.Second
	cutMark      = "\n[This file's diff is cut off here. Read the file itself.]\n"
)

var generated = []string{
	"*.lock", "*.lockb", "*-lock.*", "*.lockfile", "go.sum", "go.work.sum", "npm-shrinkwrap.json", "packages.lock.json",
	"Package.resolved", "*.min.*", "*.map", "*.snap", "*.svg", "*.pb.go", "*_pb2.py", "*.gen.*", "*_gen.*",
	"*.generated.*", "vendor", "node_modules", "dist", "third_party",
}

func isGenerated(name string) bool {
	return slices.ContainsFunc(generated, func(glob string) bool { return config.Covers(path.Join("**", glob), name) })
}

// sourceFirst sorts the changes so.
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

// patch is the run's diff of some files, in about room bytes.
func (l *loop) patch(ctx context.Context, changes []snapshot.Change, room int) (string, error) {
	if len(changes) == 0 {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, patchLimit)
	defer cancel()
	changes = sourceFirst(changes)
	groups := [2]map[string]bool{{}, {}}
	for _, c := range changes[:min(len(changes), mostPatches)] {
		groups[0][c.Path], groups[1][c.Path] = !isGenerated(c.Path), isGenerated(c.Path)
	}
	var out strings.Builder
	for i, most := range []int{room, maxGenerated} {
		patches, err := l.patchesOf(ctx, groups[i], most)
		if err != nil && ctx.Err() == nil {
			return "", err
		}
		for n, size := range shares(patches, max(0, room-out.Len())) {
			out.WriteString(firstLines(patches[n], min(size, most)))
		}
	}
	if len(changes) > mostPatches || ctx.Err() != nil {
		fmt.Fprint(&out, "\n[The diff is cut off here. Read the other changed files themselves.]")
	}
	return clean(out.String()), nil
}

func firstLines(patch string, limit int) string {
	if len(patch) <= limit {
		return patch
	}
	if limit <= len(cutMark) {
		return ""
	}
	return patch[:limit-len(cutMark)] + cutMark
}

// patchesOf returns each wanted file's diff, cut to a byte more than most.
func (l *loop) patchesOf(ctx context.Context, wanted map[string]bool, most int) (patches []string, err error) {
	r, w := io.Pipe()
	go func() {
		w.CloseWithError(l.snapshots.QuickDiff(ctx, w, l.standing(), func(path string) bool { return wanted[path] }))
	}()
	var files []*strings.Builder
	lines := bufio.NewReader(r)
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
