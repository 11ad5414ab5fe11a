package history

import (
	"context"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/workspace/git"
)

// changesWithin lists what some spans changed, and also withholds the copies of ignored files that were made before
// the spans began. Otherwise the diff of a rewind that removes such a copy, or of a turn that renames it, would show
// the secret. A content that git has is no secret, as when .env is still the same as the committed .env.example.
func (h History) changesWithin(ctx context.Context, spans []tree.Span) ([]tree.Change, error) {
	changes, err := tree.Changes(h.Blobs(), spans)
	if err != nil || len(changes) == 0 {
		return changes, err
	}
	atStart, err := tree.IgnoredContents(h.Blobs(), spans[0].Before)
	if err != nil {
		return nil, err
	}
	atEnd, err := tree.IgnoredContents(h.Blobs(), spans[len(spans)-1].After)
	if err != nil {
		return nil, err
	}
	isInGit := func(content blob.ID) bool {
		return git.In(ctx, h.Root).Run(nil, nil, "cat-file", "-e", content.String()) == nil
	}
	for i, c := range changes {
		wasCopy := atStart[c.Before.Content] || atEnd[c.Before.Content]
		isCopy := atStart[c.After.Content]
		changes[i].Withheld = c.Withheld ||
			wasCopy && c.Before.Size > 0 && !isInGit(c.Before.Content) ||
			isCopy && c.After.Size > 0 && !isInGit(c.After.Content)
	}
	return changes, nil
}
