package loop

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/checks"
	"loopguard/internal/loop/journal"
)

// This file shows the package checks what a run has changed, and keeps its answer.

// changedChecks is what it takes to turn the tree back to the run's first checks.
type changedChecks struct {
	swaps []checks.Swap
	// first has each path that the run has touched, as it was before the run first did so.
	first map[string]tree.Node
}

// findChangedChecks works out which checks the run has changed, and warns of tests that it has removed or skipped. It
// replaces its earlier findings, so that a test that is put back is no longer reported.
func (l *loop) findChangedChecks(ctx context.Context) error {
	first, err := l.firstVersions()
	if err != nil {
		return err
	}
	reader := &treeReader{ctx: ctx, contents: l.sourceContents(), checkpoint: l.state}
	reader.finder = tree.NewFinder(l.recorder.Blobs(), l.state)
	project := checks.Project{
		Commands: l.run.Options.VerifyCommands(), Root: filepath.ToSlash(l.run.Root), Dir: string(l.run.Options.Dir),
		Before: treeView{reader, first}, Now: treeView{reader, nil}, BaselinePassed: baselinePassed(l.run),
	}
	for _, path := range slices.Sorted(maps.Keys(first)) {
		project.Changes = append(project.Changes, changesAt(path, first[path], reader.lookup(path))...)
	}
	l.checks, l.run.Weakened = changedChecks{first: first}, nil
	if len(project.Changes) == 0 {
		return reader.err
	}
	l.checks.swaps = checks.Swaps(project)
	// A warning quotes the names of tests, so it must not read a file whose content is withheld.
	isWithheld := map[string]bool{}
	for _, c := range l.run.Changes {
		isWithheld[c.Path] = c.Withheld
	}
	project.Changes = slices.DeleteFunc(project.Changes, func(c checks.Change) bool {
		return isWithheld[c.Path] && checks.IsTest(c.Path)
	})
	l.run.Weakened = checks.Warnings(project)
	return reader.err
}

// firstVersions returns each path that the run has touched since its work began, as it was before that touch. So what
// the baseline wrote, and what the user has edited between steps, are a part of the first checks.
//
// The user's edit of a file that a worker had changed before also holds that worker's change. It takes the place of
// the first version only if that change took no line away, and has passed a recheck.
func (l *loop) firstVersions() (map[string]tree.Node, error) {
	first := map[string]tree.Node{}
	start := slices.IndexFunc(l.run.Steps, func(s journal.Step) bool {
		return (isWork(s) || s.Kind == journal.Merge) && s.After != "" && !s.Undone
	})
	if start < 0 {
		return first, nil
	}
	sinceStart := journal.Run{Steps: l.run.Steps[start:], AsTask: l.run.AsTask}
	left := map[string]tree.Node{} // It has each path as the run last left it.
	for _, span := range sinceStart.SpansInEffectUpTo(l.state) {
		edits, err := tree.Compare(l.recorder.Blobs(), span)
		if err != nil {
			return nil, err
		}
		isProven := followsPassedRecheck(sinceStart.Steps, span)
		for _, e := range edits {
			last, wasTouched := left[e.Path]
			if !wasTouched || isProven && !last.SameContent(e.Before) && l.onlyAdds(first[e.Path], last) {
				first[e.Path] = e.Before
			}
			left[e.Path] = e.After
		}
	}
	return first, nil
}

// onlyAdds reports whether a later version of a file has every line of an earlier one, in their order.
func (l *loop) onlyAdds(earlier, later tree.Node) bool {
	before, after, err := l.sourceContents().Texts(context.Background(), tree.Change{Before: earlier, After: later})
	missing := slices.Collect(strings.Lines(before))
	for line := range strings.Lines(after) {
		if len(missing) > 0 && strings.TrimSpace(line) == strings.TrimSpace(missing[0]) {
			missing = missing[1:]
		}
	}
	return err == nil && len(missing) == 0
}

// followsPassedRecheck reports whether the work before the step that has a span had passed with the first checks.
func followsPassedRecheck(steps []journal.Step, span tree.Span) (hasPassed bool) {
	for _, s := range steps {
		switch {
		case s.Span() == span:
			return hasPassed
		case s.Kind == journal.Recheck:
			hasPassed = s.Passed
		case isWork(s) && s.After != s.Before:
			hasPassed = false
		}
	}
	return false
}

// changesAt describes how one path differs from the start. A file that has become a folder is two changes.
func changesAt(path string, before, now tree.Node) (changes []checks.Change) {
	isFile := func(n tree.Node) bool { return n.Kind.HasContent() || n.Kind == tree.LargeFile }
	isUnknown := func(n tree.Node) bool { return n.Kind.IsLeftOut() && !isFile(n) }
	switch {
	case isUnknown(before) || isUnknown(now):
		return nil
	case before.SameContent(now) && before.IsExecutable() == now.IsExecutable():
		return nil
	case isFile(before) && isFile(now):
		changes = append(changes, checks.Change{Path: path, Kind: checks.Edited, Ignored: now.Ignored})
	case isFile(before):
		changes = append(changes, checks.Change{Path: path, Kind: checks.Removed, Ignored: before.Ignored})
	case isFile(now):
		changes = append(changes, checks.Change{Path: path, Kind: checks.Added, Ignored: now.Ignored})
	}
	if now.Kind == tree.Folder {
		changes = append(changes, checks.Change{Path: path, Kind: checks.Added, Folder: true, Ignored: now.Ignored})
	}
	return changes
}

// treeReader reads a checkpoint. It keeps its first error, since checks.Files has no way to return one.
type treeReader struct {
	ctx        context.Context
	contents   tree.Contents
	checkpoint tree.Checkpoint
	finder     tree.Finder
	err        error
}

// all returns all that is in the checkpoint, by its path.
func (t *treeReader) all() map[string]tree.Node {
	nodes := map[string]tree.Node{}
	err := tree.Walk(t.contents.Blobs, t.checkpoint.Root, func(n tree.Located) bool {
		nodes[n.Path] = n.Node
		return true
	})
	t.err = cmp.Or(t.err, err)
	return nodes
}

func (t *treeReader) lookup(path string) tree.Node {
	node, err := t.finder.Lookup(path)
	t.err = cmp.Or(t.err, err)
	return node
}

// treeView is the reader's checkpoint as checks.Files, with the nodes of overlay in place of its own.
type treeView struct {
	reader  *treeReader
	overlay map[string]tree.Node
}

// Read returns a file's text. A binary file has none.
func (v treeView) Read(path string) (string, bool) {
	node, ok := v.overlay[path]
	if !ok {
		node = v.reader.lookup(path)
	}
	if node.Kind != tree.File || node.Size > v.reader.contents.Largest {
		return "", false
	}
	_, text, err := v.reader.contents.Texts(v.reader.ctx, tree.Change{After: node})
	if errors.Is(err, tree.ErrNotText) {
		return "", true
	}
	v.reader.err = cmp.Or(v.reader.err, err)
	return text, err == nil
}

// List returns the path of every file, in order.
func (v treeView) List() (paths []string) {
	nodes := v.reader.all()
	maps.Copy(nodes, v.overlay)
	for path, node := range nodes {
		if node.Kind.HasContent() {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
