package checkout

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// keepReason is what the .keep file of a pack says while the pack is on its way to a branch.
func keepReason(branch string) string { return "run_loop " + branch + "\n" }

// Publish copies a commit of this checkout into the user's repository, and then calls move, which is to make a branch
// name it. The objects go as a pack that is marked as kept until move returns. Loose objects would not do: git gc
// --prune=now deletes those even if a branch names them a moment later.
func (c Checkout) Publish(work Work, branch string, move func() error) error {
	var hash strings.Builder
	revisions := strings.NewReader(work.Commit + "\n^" + work.Base + "\n")
	g := c.git().With("pack.useBitmaps=false", "pack.packSizeLimit=0")
	if err := g.Run(revisions, &hash, "pack-objects", "--quiet", "--revs", c.private("objects", "out")); err != nil {
		return err
	}
	from := c.private("objects", "out-"+strings.TrimSpace(hash.String()))
	to := filepath.Join(c.repo.objects(), "pack", "pack-"+strings.TrimSpace(hash.String()))
	if err := writeFile(to+".keep", keepReason(branch)); err != nil {
		return err
	}
	defer os.Remove(to + ".keep")
	// Git takes no notice of a pack until its index is there.
	for _, ending := range []string{".pack", ".idx"} {
		if err := moveFile(from+ending, to+ending); err != nil {
			return err
		}
	}
	return move()
}

// moveFile moves a file that git has written and synced, in one step, even to another disk.
func moveFile(from, to string) error {
	if workspace.Exists(to) || os.Rename(from, to) == nil {
		return nil
	}
	content, info, err := store.Open(from)
	if err != nil {
		return err
	}
	defer content.Close()
	return errors.Join(workspace.PutFile(to, content, info.Mode().Perm(), true), store.Flush([]string{to}))
}
