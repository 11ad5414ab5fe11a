package upgrade

import (
	"errors"
	"slices"
	"sync"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
)

// runConverter converts the steps of one run.
type runConverter struct {
	// converter is nil if the run's store is gone, as that of a task is once its work is in a commit.
	*converter
	names map[string]tree.Name // by tree
	held  []blob.ID
	// copies has today's identity for each moved-in file that has been replaced by a copy of itself.
	copies map[string]string
}

func (c *runConverter) convertSteps(steps []stepRecord) (converted []convertedStep, err error) {
	c.findCopies(steps)
	converted = make([]convertedStep, len(steps))
	for i, s := range steps {
		to := &converted[i]
		isOpen := s.After == "" && i == len(steps)-1
		if to.Before, err = c.checkpoint(snapshot{s.Before, s.BeforeLayout}, isOpen); err != nil {
			return nil, err
		}
		if to.After, err = c.checkpoint(snapshot{s.After, s.AfterLayout}, false); err != nil {
			return nil, err
		}
	}
	// These come last, since nearly all of them are trees that have been converted by now.
	for i, s := range steps {
		if converted[i].saw, err = c.nameOf(s.Saw); err != nil {
			return nil, err
		}
		if converted[i].from, err = c.nameOf(s.From); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

// checkpoint converts one end of a step. A snapshot that is missing becomes a checkpoint that is missing: with no root,
// it would be read as an empty folder, to which the step has added every file.
func (c *runConverter) checkpoint(s snapshot, beginsOpenStep bool) (tree.Checkpoint, error) {
	if s.tree == "" {
		return tree.Checkpoint{}, nil
	}
	checkpoint, err := c.fromStore(s)
	if err == nil && beginsOpenStep {
		checkpoint, err = c.widenForOpenStep()
	}
	if errors.Is(err, errGone) {
		name, err := c.nameOf(s.tree)
		return tree.Checkpoint{Root: blob.Of([]byte("gone " + s.tree)), Name: name}, err
	}
	c.hold(s.tree, checkpoint)
	return checkpoint, err
}

func (c *runConverter) fromStore(s snapshot) (tree.Checkpoint, error) {
	if c.converter == nil {
		return tree.Checkpoint{}, errGone
	}
	l, err := c.old.layoutOf(s)
	if err != nil {
		return tree.Checkpoint{}, err
	}
	for at, f := range l {
		if identity, isCopy := c.copies[f.identity]; isCopy {
			l[at] = facts{f.mode, identity}
		}
	}
	return c.convert(s.tree, l)
}

// findCopies looks for the files that the run has moved in, and that have the same bytes today but another identity, as
// after a restore from a backup. The old release moved such a file back, and an undo now does so only by its identity.
func (c *runConverter) findCopies(steps []stepRecord) {
	var last snapshot
	for _, s := range steps {
		if s.After != "" {
			last = snapshot{s.After, s.AfterLayout}
		}
	}
	if c.converter == nil || last.layout == "" {
		return
	}
	// Converting the snapshot will meet any error again, and report it.
	l, _ := c.old.layoutOf(last)
	files := sync.OnceValues(func() (map[string]version, error) { return c.old.differences(emptyTree, last.tree) })
	c.copies = map[string]string{}
	for at, f := range l {
		if at.kind != movedIn || f.identity == "" || c.now.identityAt(at.path) == f.identity {
			continue
		}
		if then, err := files(); err == nil && then[at.path].id == c.now.nodes[at.path].Content {
			c.copies[f.identity] = c.now.identityAt(at.path)
		}
	}
}

// nameOf returns the Name for a tree. A tree that is missing keeps its old name, so it still equals only itself.
func (c *runConverter) nameOf(treeName string) (tree.Name, error) {
	if name, isKnown := c.names[treeName]; isKnown || treeName == "" {
		return name, nil
	}
	checkpoint, err := c.fromStore(snapshot{tree: treeName})
	if errors.Is(err, errGone) {
		c.names[treeName] = tree.Name(treeName)
		return c.names[treeName], nil
	}
	c.hold(treeName, checkpoint)
	return checkpoint.Name, err
}

func (c *runConverter) hold(treeName string, checkpoint tree.Checkpoint) {
	c.names[treeName] = checkpoint.Name
	if !slices.Contains(c.held, checkpoint.Root) {
		c.held = append(c.held, checkpoint.Root)
	}
}

// spansOf lists the work of the steps that have an end, which was done in folder.
func spansOf(folder store.Name, steps []stepRecord, converted []convertedStep) (spans []timeline.Span) {
	for i, s := range steps {
		if s.Before != "" && s.After != "" {
			spans = append(spans, timeline.Span{
				Span: converted[i].Span, Folder: folder,
				Began: s.Started, Ended: s.Started.Add(s.Took), TakenBack: s.Undone,
			})
		}
	}
	return spans
}
