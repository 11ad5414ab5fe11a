package history

import (
	"context"

	"loopguard/internal/history/tree"
	"loopguard/internal/workspace/git"
)

// changesWithin lists what some spans changed. It also withholds the earlier text of a tracked file that an ignored one
// had been copied over, as by "cp .env config". A checkpoint cannot tell that from a .env which is still the same as
// the committed .env.example, but git can.
func (h History) changesWithin(ctx context.Context, spans []tree.Span) ([]tree.Change, error) {
	changes, err := tree.Changes(h.Blobs(), spans)
	if err != nil || len(changes) == 0 {
		return changes, err
	}
	ignored, err := tree.IgnoredContents(h.Blobs(), spans[0].Before)
	if err != nil {
		return nil, err
	}
	for i, c := range changes {
		if !c.Withheld && c.Before.Size > 0 && ignored[c.Before.Content] {
			changes[i].Withheld = git.In(ctx, h.Root).Run(nil, nil, "cat-file", "-e", c.Before.Content.String()) != nil
		}
	}
	return changes, nil
}
