package snapshot

import (
	"strconv"
	"strings"

	"loopguard/internal/sys/store"
)

// This file tells a file that was made from one that was moved in, as by "mv .env .env.bak".
// The second may be the only copy of a secret: undo must not remove it, and no reviewer may see it.

// noteAge picks out the files that may have been moved in.
func (c *scan) noteAge(name string, isNew bool) {
	if !c.before.isKnown() {
		return
	}
	stamp := store.StampOf(c.disk.place(name))
	switch {
	case stamp.Inode == 0:
	case c.wasLeftOut(stamp.ID()):
		c.layout[spot{foreign, name}] = facts{id: stamp.ID()}
	case isNew && stamp.Born.Before(c.previous.began):
		c.older = append(c.older, name)
	}
}

func (c *scan) wasLeftOut(id string) bool {
	if c.leftOutIDs == nil {
		c.leftOutIDs = map[string]bool{}
		for at, f := range c.before {
			if at.kind == leftOut {
				c.leftOutIDs[f.id] = true
			}
		}
	}
	return c.leftOutIDs[id]
}

// findForeign marks the older files that the index did not hold under another name.
func (c *scan) findForeign() error {
	if len(c.older) == 0 {
		return nil
	}
	text, err := c.git.Text("ls-files", "-z", "--debug")
	recorded := map[uint32]bool{} // the index keeps no more of an inode's number
	for entry := range strings.SplitSeq(text, "\x00") {
		recorded[inodeIn(entry)] = true
	}
	for _, name := range c.older {
		if stamp := store.StampOf(c.disk.place(name)); !recorded[uint32(stamp.Inode)] {
			c.layout[spot{foreign, name}] = facts{id: stamp.ID()}
		}
	}
	return err
}

func inodeIn(entry string) uint32 {
	_, rest, _ := strings.Cut(entry, "\tino: ")
	digits, _, _ := strings.Cut(rest, "\n")
	number, _ := strconv.ParseUint(digits, 10, 32) // the first record is only a name
	return uint32(number)
}
