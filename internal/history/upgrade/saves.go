package upgrade

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// oldSaves is the folder of version 2's saves. It has a record for each in list, and their contents in content.
type oldSaves string

type oldSave struct {
	V         store.Version     `json:"v"`
	Time      time.Time         `json:"time"`
	Workspace store.Name        `json:"workspace"`
	Command   string            `json:"command"`
	Files     []oldFile         `json:"files"`
	Commits   []timeline.Commit `json:"commits"`
	Partial   bool              `json:"partial"`

	id string
}

type oldFile struct {
	Path store.Name  `json:"path"`
	Mode fs.FileMode `json:"mode"`
	Size int64       `json:"size"`
	Link store.Name  `json:"link"`
	// A file's content is in the old store under Digest, its SHA-256, or else in the repository GitDir under Blob.
	Digest    string     `json:"digest"`
	GitDir    store.Name `json:"git_dir"`
	Blob      string     `json:"blob"`
	IfMissing bool       `json:"if_missing"`
}

func findOldSaves() (oldSaves, bool) {
	dir, err := store.StatePath("saves")
	return oldSaves(dir), err == nil && workspace.Exists(dir)
}

func (o oldSaves) path(names ...string) string {
	return filepath.Join(string(o), filepath.Join(names...))
}

// read returns the saves that can be read, and why any other cannot.
func (o oldSaves) read() (saves []oldSave, problem error) {
	records, err := os.ReadDir(o.path("list"))
	if err != nil && !store.Missing(err) {
		return nil, err
	}
	for _, record := range records {
		save, err := store.Load[oldSave](o.path("list", record.Name()))
		save.id = strings.TrimSuffix(record.Name(), ".json")
		if err == nil {
			saves = append(saves, save)
		} else if !store.Missing(err) {
			problem = errors.Join(problem, err)
		}
	}
	return saves, problem
}

// Saves makes an entry of each old save, with the same ID. A record that cannot be read is left, and is no error.
func Saves(ctx context.Context, s timeline.Store) error {
	old, isThere := findOldSaves()
	if !isThere {
		return nil
	}
	if saves, problem := old.read(); len(saves) == 0 && problem != nil {
		return nil
	}
	err := alone(s, func(w *timeline.Writing) error {
		return saveConverter{ctx: ctx, w: w, old: old}.convertAll()
	})
	if err != nil {
		return hint.Add(fmt.Errorf("converting the saves in %s: %w", old, err), fix)
	}
	return nil
}

type saveConverter struct {
	ctx context.Context
	w   *timeline.Writing
	old oldSaves
}

func (c saveConverter) convertAll() error {
	// A hook of the old release may be in the middle of a save.
	lock, err := store.Lock(c.old.path("lock"), lockWait)
	if err != nil {
		return err
	}
	defer lock.Close()
	saves, problem := c.old.read()
	var entries []timeline.Entry
	var failure error
	for _, save := range saves {
		if e, err := c.convert(save); err == nil {
			entries = append(entries, e)
		} else if failure == nil {
			failure = err
		}
	}
	if err := flush(c.w, entries...); err != nil {
		return err
	}
	for _, e := range entries {
		failure = errors.Join(failure, store.Remove(c.old.path("list", e.ID+".json")))
	}
	if failure != nil || problem != nil {
		return failure
	}
	for _, part := range []string{"list", "content", "tmp", "usage"} {
		failure = errors.Join(failure, os.RemoveAll(c.old.path(part)))
	}
	// Windows cannot remove a file that is open. A save that has been made since keeps the folder.
	failure = errors.Join(failure, lock.Close())
	_ = os.Remove(c.old.path("lock"))
	_ = os.Remove(string(c.old))
	return failure
}

// convert stores a save's contents, and writes its entry.
func (c saveConverter) convert(save oldSave) (timeline.Entry, error) {
	kind := timeline.Save
	if strings.HasPrefix(save.Command, "loopguard restore ") || strings.HasPrefix(save.Command, "run_loop undo ") {
		kind = timeline.Restore
	}
	e := timeline.NewEntry(kind, string(save.Workspace), save.Command)
	e.ID, e.Time, e.Partial = save.id, save.Time, save.Partial
	for _, commit := range save.Commits {
		commit.Repo = e.Name(string(commit.Repo))
		e.Commits = append(e.Commits, commit)
	}
	for _, old := range save.Files {
		node, err := c.nodeOf(old)
		if err != nil {
			return e, err
		}
		f := timeline.File{Path: e.Name(string(old.Path)), Node: node, IfMissing: old.IfMissing}
		if old.Blob == node.Content.String() {
			f.GitDir = e.Name(string(old.GitDir))
		}
		e.Files = append(e.Files, f)
	}
	return e, c.w.Put(e)
}

func (c saveConverter) nodeOf(f oldFile) (node tree.Node, err error) {
	node = tree.Node{Kind: tree.File, Mode: f.Mode &^ fs.ModeType, Size: f.Size}
	id, isSHA1 := blob.ParseID(f.Blob)
	switch {
	case f.Mode.IsDir():
		node.Kind = tree.Folder
	case !f.Mode.IsRegular():
		node = tree.Node{Kind: tree.Link, Size: int64(len(f.Link))}
		node.Content, err = c.w.Writer.Put([]byte(f.Link))
	case isSHA1:
		node.Content = id
	case f.Blob != "":
		node.Content, err = c.copyFromGit(f)
	default:
		node.Content, err = c.copyFromStore(f)
	}
	if errors.Is(err, blob.ErrGone) {
		// The file stays listed under a name that no content has, so that a restore says that its copy is gone.
		node.Content, err = blob.Of([]byte("gone "+f.Digest+f.Blob)), nil
	}
	return node, err
}

// copyFromStore returns blob.ErrGone for a content that is missing or damaged.
func (c saveConverter) copyFromStore(f oldFile) (blob.ID, error) {
	content, _, err := store.Open(c.old.path("content", filepath.Base(f.Digest)))
	if store.Missing(err) || errors.Is(err, store.ErrNotRegular) {
		return blob.ID{}, blob.ErrGone
	}
	if err != nil {
		return blob.ID{}, err
	}
	defer content.Close()
	hash := sha256.New()
	id, err := c.w.Writer.PutStream(c.ctx, io.TeeReader(content, hash), f.Size)
	isCutShort := errors.Is(err, blob.ErrChanging)
	if isCutShort || err == nil && hex.EncodeToString(hash.Sum(nil)) != f.Digest {
		return blob.ID{}, blob.ErrGone
	}
	return id, err
}

// copyFromGit copies what was left to a SHA-256 repository, which could not be asked for it by the history's name.
func (c saveConverter) copyFromGit(f oldFile) (id blob.ID, err error) {
	if !workspace.IsDir(string(f.GitDir)) {
		return id, blob.ErrGone
	}
	g := git.In(c.ctx, string(f.GitDir)).WithEnv("GIT_DIR=" + string(f.GitDir))
	err = g.EachBlob([]string{f.Blob}, func(_ int, content io.Reader) (err error) {
		id, err = c.w.Writer.PutStream(c.ctx, content, f.Size)
		return err
	})
	if errors.Is(err, git.ErrNoBlob) {
		err = blob.ErrGone
	}
	return id, err
}
