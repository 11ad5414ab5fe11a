// Package blob keeps each content once, compressed, in a file that is named by the content's digest.
//
// A file gets its name only once it is whole, so a kill leaves at most a temporary file, which the next sweep removes.
package blob

import (
	"context"
	"errors"
	"hash"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
)

// Small is the size of the largest file that counts as small. Such files are what people write, so they may use the
// disk's reserve, and they are the last to be dropped.
const Small = 1 << 20

// Errors for a content that cannot be given back.
var (
	ErrGone    = errors.New("its copy is gone: it was forgotten, dropped to make room, or left to git and pruned there")
	ErrDamaged = errors.New("its copy is damaged")
)

// Store is the folder that holds the contents.
type Store string

// Path is the file that holds a content.
func (s Store) Path(id ID) string {
	name := id.String()
	return filepath.Join(string(s), name[:2], name[2:])
}

// Has reports whether a content is stored. A power cut can leave an empty file, which counts as none.
func (s Store) Has(id ID) bool {
	info, err := os.Lstat(s.Path(id))
	return err == nil && info.Mode().IsRegular() && info.Size() > 0 || id == Of(nil)
}

// Read returns a whole content.
func (s Store) Read(id ID) ([]byte, error) {
	var data []byte
	err := s.read(id, func(content io.Reader) (err error) {
		data, err = io.ReadAll(content)
		return err
	})
	if err == nil && Of(data) != id {
		return nil, ErrDamaged
	}
	return data, err
}

func (s Store) read(id ID, use func(content io.Reader) error) error {
	if id == Of(nil) {
		return use(io.MultiReader())
	}
	f, _, err := store.Open(s.Path(id))
	if store.Missing(err) {
		return ErrGone
	}
	if err != nil {
		return err
	}
	defer f.Close()
	content := takeReader(f)
	defer readers.Put(content)
	return use(unpacking{content})
}

// unpacking is a reader that reports each failure to decompress as damage.
type unpacking struct{ from io.Reader }

func (u unpacking) Read(p []byte) (int, error) {
	n, err := u.from.Read(p)
	if _, isDisksFault := errors.AsType[*fs.PathError](err); err != nil && !isDisksFault && !errors.Is(err, io.EOF) {
		err = ErrDamaged
	}
	return n, err
}

// Wanted is a content that is to be read.
type Wanted struct {
	ID   ID
	Size int64
	// GitDir is the repository to ask if the store lacks the content, or "".
	GitDir string
}

// Each hands each content to use, and returns the error for each. A content that is not what its name says fails at
// its end, so use must read it all before it acts. Each repository is asked once, for all that it is to give.
func (s Store) Each(ctx context.Context, wanted []Wanted, use func(i int, content io.Reader) error) []error {
	errs := make([]error, len(wanted))
	useChecked := func(i int, content io.Reader) error {
		return use(i, &checked{content: content, hash: newHash(wanted[i].Size), want: wanted[i].ID})
	}
	leftToGit := map[string][]int{}
	for i, w := range wanted {
		errs[i] = s.read(w.ID, func(content io.Reader) error { return useChecked(i, content) })
		if w.GitDir != "" && (errors.Is(errs[i], ErrGone) || errors.Is(errs[i], ErrDamaged)) {
			leftToGit[w.GitDir] = append(leftToGit[w.GitDir], i)
		}
	}
	for gitDir, indexes := range leftToGit {
		var ids []string
		for _, i := range indexes {
			ids = append(ids, wanted[i].ID.String())
		}
		// If git fails, each content that it has not given keeps the store's error.
		_ = git.In(ctx, gitDir).WithEnv("GIT_DIR="+gitDir).EachBlob(ids, func(n int, content io.Reader) error {
			if err := useChecked(indexes[n], content); !errors.Is(err, git.ErrNoBlob) {
				errs[indexes[n]] = err
			}
			return nil
		})
	}
	return errs
}

// checked is a reader that fails at the end of a content which does not have the expected name.
type checked struct {
	content io.Reader
	hash    hash.Hash
	want    ID
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.content.Read(p)
	c.hash.Write(p[:n])
	if errors.Is(err, io.EOF) && ID(c.hash.Sum(nil)) != c.want {
		err = ErrDamaged
	}
	return n, err
}

// File is one file of the store. Its ID is zero if it is a temporary one.
type File struct {
	fs.FileInfo
	ID   ID
	Path string
}

// Files yields every file of the store that can be listed.
func (s Store) Files() iter.Seq[File] {
	return func(yield func(File) bool) {
		shards, _ := os.ReadDir(string(s))
		for _, shard := range shards {
			dir := filepath.Join(string(s), shard.Name())
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				f := File{Path: filepath.Join(dir, entry.Name())}
				if id, ok := ParseID(shard.Name() + entry.Name()); ok {
					f.ID = id
				}
				f.FileInfo, _ = entry.Info()
				if f.FileInfo != nil && !yield(f) {
					return
				}
			}
		}
	}
}

// OnDisk is the space that a file of that size takes.
func OnDisk(size int64) int64 {
	const block = 4096
	return (size + block - 1) / block * block
}
