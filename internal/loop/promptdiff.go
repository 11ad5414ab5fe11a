package loop

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/history/tree"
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

// sourceFirst moves the generated and the ignored files to the end, so that they are the first to be cut.
func sourceFirst(changes []tree.Change) []tree.Change {
	var source, rest []tree.Change
	for _, c := range changes {
		if isGenerated(c.Path) || c.Ignored {
			rest = append(rest, c)
		} else {
			source = append(source, c)
		}
	}
	return append(source, rest...)
}

// promptDiff returns the run's diff of the given files, in about room bytes. The source files share the room, and
// generated files get what they leave. A diff that takes too long is cut off, and is no error.
func (l *loop) promptDiff(ctx context.Context, changes []tree.Change, room int) string {
	ctx, cancel := context.WithTimeout(ctx, patchLimit)
	defer cancel()
	changes = slices.DeleteFunc(sourceFirst(changes), func(c tree.Change) bool { return !c.IsShown() })
	contents := l.sourceContents()
	var out strings.Builder
	for _, group := range []struct {
		generated bool
		perFile   int
	}{{false, room}, {true, maxGenerated}} {
		var patches []string
		for _, c := range changes[:min(len(changes), mostPatches)] {
			if isGenerated(c.Path) == group.generated && ctx.Err() == nil {
				patches = append(patches, cutPatch(contents.Patch(ctx, c), group.perFile))
			}
		}
		for i, size := range shareRoom(patches, max(0, room-out.Len())) {
			out.WriteString(cutPatch(patches[i], size))
		}
	}
	if len(changes) > mostPatches || ctx.Err() != nil {
		out.WriteString("\n[The diff is cut off here. Read the other changed files themselves.]")
	}
	return validText(out.String())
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
