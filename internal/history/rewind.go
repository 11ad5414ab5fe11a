package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/restore"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/history/turn"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// Errors for a rewind that finds no turn to take back.
var (
	ErrNoSuchTurn = errors.New("no turn of this workspace has that ID")
	ErrNoTurnLeft = errors.New("no turn is left to take back")
)

// Rewind is what a person has asked to be taken back.
type Rewind struct {
	// ID names the earliest turn to take back. Without one, it is the newest turn that still stands.
	ID            string
	Only          restore.Selection
	DryRun, Force bool
}

// Rewound is what a rewind has done.
type Rewound struct {
	Outcome
	// Turns are those that it is about, newest first. A turn that changed nothing is not among them.
	Turns []timeline.Entry
	// Objections are why it may not go ahead, apart from the plan's conflicts.
	Objections []string
	// IsRefused means that it has changed nothing, because of an objection or a conflict.
	IsRefused bool
	// Remarks say what it cannot take back, or may have missed.
	Remarks []string
	// Commits are those that the turns made. They stay.
	Commits []string
}

// Rewind takes back a turn and all later ones.
func (h History) Rewind(ctx context.Context, asked Rewind) (done Rewound, err error) {
	done.Plan = &restore.Plan{}
	err = h.aside(ctx, func(w *timeline.Writing) error {
		turns, err := h.turnsToRewind(asked)
		if err != nil {
			return err
		}
		plan, err := h.planRewind(turns, asked)
		if err != nil {
			return err
		}
		done.Plan = plan
		done.examine(ctx, h, turns)
		done.IsRefused = !asked.Force && len(done.Objections)+len(done.Conflicts) > 0
		if done.IsRefused || asked.DryRun {
			return nil
		}
		return done.carryOut(ctx, w, h.Blobs(), h.rewindEntry(turns, asked))
	})
	return done, err
}

// turnsToRewind lists the turn that is meant and all later ones, newest first.
func (h History) turnsToRewind(asked Rewind) ([]timeline.Entry, error) {
	turns, _ := h.All() // A turn that cannot be read counts as the user's edits, which a rewind never loses.
	turns = slices.DeleteFunc(turns, func(e timeline.Entry) bool {
		return e.Kind != timeline.Turn || string(e.Workspace) != h.Root
	})
	for i, e := range turns {
		if strings.EqualFold(e.ID, asked.ID) || asked.ID == "" && h.stillStands(e, asked) {
			return turns[:i+1], nil
		}
	}
	if asked.ID != "" {
		return nil, ErrNoSuchTurn
	}
	return nil, ErrNoTurnLeft
}

// stillStands reports whether a turn has changed a selected file that is not back as it was.
func (h History) stillStands(e timeline.Entry, asked Rewind) bool {
	// A turn that has no record must not be passed over, or the one before it would be taken back unasked.
	hasGap := len(e.Spans) == 0 || len(asked.Only) == 0 && slices.ContainsFunc(e.Spans, mayHideChanges)
	if hasGap && len(e.Turn.Callers) > 0 {
		return true
	}
	plan, err := h.planRewind([]timeline.Entry{e}, asked)
	if err != nil {
		return true
	}
	isFile := func(s restore.Step) bool { return s.Want.Kind.HasContent() || s.Now.Kind.HasContent() }
	others := len(plan.Moves) + len(plan.Conflicts) + len(plan.Spared) + len(plan.Lost)
	return others > 0 || slices.ContainsFunc(plan.Steps, isFile)
}

// mayHideChanges reports whether a span that has not been taken back may have changed more than it shows. One that
// is still open here was so when its workspace was moved.
func mayHideChanges(span timeline.Span) bool {
	return !span.TakenBack && (span.Late || span.LacksEnd || span.After.IsZero() || span.InDoubt != "")
}

// standingSpans lists, oldest first, the spans of some turns that changed something and have not been taken back.
func standingSpans(turns []timeline.Entry) (spans []timeline.Span) {
	for _, e := range slices.Backward(turns) {
		for _, span := range e.Spans {
			if !span.TakenBack && !span.After.IsZero() && span.After != span.Before {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

func (h History) planRewind(turns []timeline.Entry, asked Rewind) (*restore.Plan, error) {
	if first := turns[len(turns)-1]; len(first.Spans) == 0 {
		return nil, fmt.Errorf("turn %s cannot be taken back, since it has %s", first.ID, first.Turn.Shortfall)
	}
	spans := standingSpans(turns)
	work := restore.Work{
		Root: h.Root, Spans: closedSpans(spans), Only: asked.Only, Force: asked.Force, Others: h.busyInside(spans),
	}
	return restore.TakeBack(h.Blobs(), work)
}

// examine finds what a person should know of the turns before they are taken back.
func (r *Rewound) examine(ctx context.Context, h History, turns []timeline.Entry) {
	now := turn.ReadHead(ctx, h.Root)
	for _, e := range turns {
		r.remarkOnGaps(e)
		spans := standingSpans([]timeline.Entry{e})
		for _, span := range e.Spans {
			r.Commits = append(r.Commits, turn.CommitsBetween(ctx, h.Root, span.HeadBefore, span.HeadAfter)...)
		}
		if changes, _ := tree.Changes(h.Blobs(), closedSpans(spans)); len(changes) == 0 { // The plan has read them.
			continue
		}
		r.Turns = append(r.Turns, e)
		if e.Turn.Overlapped {
			r.object("turn %s overlapped a turn of another conversation, and may hold that one's changes", e.ID)
		}
		for _, span := range spans {
			r.examineSpan(e.ID, span, now)
		}
	}
	r.remarkOnOutput(h.Root)
	if staged, command := h.stillStaged(ctx, r.Steps); len(staged) > 0 {
		r.remark("git's index still has the change to %s, so the next commit would hold it; `%s` takes it out",
			text.Few(staged, 3), command)
	}
}

// remarkOnOutput names the output that stays removed, so that its absence is no surprise.
func (r *Rewound) remarkOnOutput(root string) {
	var names []string
	for _, path := range slices.Compact(slices.Sorted(slices.Values(r.OutputGone))) {
		name, _ := workspace.Relative(root, path)
		names = append(names, name)
	}
	if len(names) > 0 {
		r.remark("no checkpoint holds what tools make, such as build output and logs, so this stays removed: %s",
			text.Few(names, 5))
	}
}

// stillStaged lists the files of which the index has a version that a rewind takes back, with the command that
// unstages them.
func (h History) stillStaged(ctx context.Context, steps []restore.Step) (names []string, command string) {
	if !workspace.IsRepository(h.Root) {
		return nil, ""
	}
	// Without a commit, git fails and the remark is left out.
	records, _ := git.In(ctx, h.Root).List(nil, "diff-index", "--cached", "--no-renames", "-z", "HEAD", "--")
	staged := map[string]blob.ID{}
	for pair := range slices.Chunk(records, 2) {
		if fields := strings.Fields(pair[0]); len(pair) == 2 && len(fields) == 5 {
			staged[pair[1]], _ = blob.ParseID(fields[3]) // A removal is staged as the zero ID.
		}
	}
	command = "git restore --staged"
	for _, step := range steps {
		name, _ := workspace.Relative(h.Root, step.Path)
		id, isStaged := staged[name]
		// Any staged version of a file that the turns added is theirs, even if they edited it afterwards.
		if isStaged && (id == step.Now.Content || step.Want.Kind == tree.Absent && !id.IsZero()) {
			word, _ := syntax.Quote(":(top,literal)"+name, syntax.LangBash) // It fails only for a NUL.
			names, command = append(names, name), command+" "+word
		}
	}
	if len(names) == len(staged) {
		return names, "git restore --staged :/"
	}
	return names, command
}

// remarkOnGaps says what the checkpoints of a turn may have missed. A turn that made no call has nothing to miss.
func (r *Rewound) remarkOnGaps(e timeline.Entry) {
	if len(e.Turn.Callers) == 0 {
		return
	}
	if e.Turn.Shortfall != "" {
		r.remark("turn %s has %s", e.ID, e.Turn.Shortfall)
	}
	for _, span := range e.Spans {
		switch {
		case !mayHideChanges(span):
		case span.Late:
			r.remark("the checkpoint of turn %s was late, so the turn's first changes may be in it, and stay", e.ID)
		case span.InDoubt != "":
			r.remark("turn %s was cut off in a call, so what changed next may be yours, and stays: %s; "+
				"loopguard restore %[1]s PATH gives a file back as the turn found it", e.ID, span.InDoubt)
		default:
			r.remark("turn %s has no checkpoint at its end, so its changes stay; loopguard restore %s PATH "+
				"gives a file back as the turn found it", e.ID, e.ID)
		}
	}
}

func (r *Rewound) examineSpan(id string, span timeline.Span, now timeline.Head) {
	if span.Merged != "" {
		r.object("turn %s ran git %s, so its changes include other people's", id, span.Merged)
	}
	for _, then := range []timeline.Head{span.HeadBefore, span.HeadAfter} {
		if then.Commit != "" && now.Commit != "" && then.Branch != now.Branch {
			r.object("turn %s was on %s, and the workspace is now on %s", id, branchName(then), branchName(now))
		}
	}
}

func branchName(head timeline.Head) string {
	if head.Branch == "" {
		return "no branch"
	}
	return "the branch " + head.Branch
}

func (r *Rewound) object(format string, args ...any) {
	r.Objections = slices.Compact(append(r.Objections, fmt.Sprintf(format, args...)))
}

func (r *Rewound) remark(format string, args ...any) {
	r.Remarks = slices.Compact(append(r.Remarks, fmt.Sprintf(format, args...)))
}

// rewindEntry begins the entry that records the present. A turn of which only some paths go back still stands.
func (h History) rewindEntry(turns []timeline.Entry, asked Rewind) timeline.Entry {
	e := timeline.NewEntry(timeline.Restore, h.Root, "loopguard rewind "+turns[len(turns)-1].ID)
	e.Restore.IsWhole = true
	for _, t := range turns {
		for i, span := range t.Spans {
			if len(asked.Only) == 0 && !span.TakenBack {
				e.Restore.Flipped = append(e.Restore.Flipped, timeline.SpanRef{Entry: t.ID, Index: i, TakenBack: true})
			}
		}
	}
	return e
}
