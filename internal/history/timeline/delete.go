package timeline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
)

// This file deletes what a sweep has chosen not to keep.

// carryOut deletes entries first, then deals with caches, and deletes contents last. The caller holds the lock alone.
func (p *sweep) carryOut() error {
	if p.failure != nil {
		return p.failure
	}
	for _, id := range p.dropped {
		if err := store.Remove(p.entryPath(id)); err != nil {
			return err
		}
	}
	cached, err := p.reviseCaches()
	if err != nil {
		return err
	}
	total := usage{Bytes: p.total + cached, Kept: p.total + cached, Swept: time.Now()}
	for _, f := range p.files {
		switch {
		case p.kept[f.ID]:
		case !p.deadline.IsZero() && time.Now().After(p.deadline):
			total.IsUnfinished = true
			total.Bytes += blob.OnDisk(f.Size())
		default:
			err = errors.Join(err, store.Remove(f.Path))
		}
	}
	p.dropOldNotes()
	return errors.Join(err, os.RemoveAll(p.Path("staged")), p.usages().Put("", total))
}

// reviseCaches keeps each cache from vouching for a content that is to go, and removes those that are out of use.
// It returns the size of the rest.
func (p *sweep) reviseCaches() (size int64, err error) {
	caches, _ := os.ReadDir(p.Path("caches")) // There may be none yet.
	for _, cache := range caches {
		path := p.Path("caches", cache.Name())
		info, failure := cache.Info()
		isCache := failure == nil && info.Mode().IsRegular() && !strings.HasPrefix(cache.Name(), ".")
		switch root := tree.CachedRoot(path); {
		case isCache && p.keepsWhole(root):
			size += blob.OnDisk(info.Size())
		case isCache && time.Since(info.ModTime()) < sweepEvery && (root.IsZero() || tree.Distrust(path) == nil):
			size += blob.OnDisk(info.Size())
		default:
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return size, err
}

func (p *sweep) keepsWhole(root blob.ID) bool {
	isWhole := p.kept[root]
	err := tree.Walk(p.Blobs(), root, func(n tree.Located) bool {
		_, isStored := p.sizes[n.Content]
		isWhole = isWhole && (p.kept[n.Content] || !isStored || n.Content.IsZero())
		return isWhole
	})
	return isWhole && err == nil
}

// dropOldNotes removes the folders in which the hook kept track of conversations and workspaces that are long over.
func (p *sweep) dropOldNotes() {
	folders, _ := os.ReadDir(p.Path("turns")) // There may be none yet.
	for _, folder := range folders {
		dir := p.Path("turns", folder.Name())
		isOld := true
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			isOld = isOld && p.hasExpired(Entry{Time: store.StampOf(path).Changed})
			return nil
		})
		if isOld {
			_ = os.RemoveAll(dir) // One that stays only wastes space.
		}
	}
}
