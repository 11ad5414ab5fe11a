package git

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
)

// ErrNoBlob means that a repository lacks a file's content.
var ErrNoBlob = errors.New("git no longer holds it")

// EachBlob streams the content of each blob to use, through one git process. For a missing blob, the reader fails with
// ErrNoBlob.
func (g Git) EachBlob(ids []string, use func(i int, content io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	r, w := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.CloseWithError(g.Run(strings.NewReader(strings.Join(ids, "\n")+"\n"), w, "cat-file", "--batch"))
	}()
	defer func() { r.Close(); <-done }()
	in := bufio.NewReader(r)
	for i, id := range ids {
		header, err := in.ReadString('\n')
		if err != nil {
			return err
		}
		content := &blob{r: in}
		_, err = fmt.Sscanf(header, id+" blob %d\n", &content.left)
		content.missing = err != nil
		if err := use(i, content); err != nil {
			return err
		}
		if content.missing {
			continue
		}
		// Skip what use has left unread, and the newline that follows each blob.
		if _, err := in.Discard(int(content.left) + 1); err != nil {
			return err
		}
	}
	return nil
}

// blob reads a known number of bytes. Unlike io.LimitReader, it fails if they do not all come.
type blob struct {
	r       io.Reader
	left    int64
	missing bool
}

func (b *blob) Read(p []byte) (int, error) {
	switch {
	case b.missing:
		return 0, ErrNoBlob
	case b.left == 0:
		return 0, io.EOF
	}
	n, err := b.r.Read(p[:min(int64(len(p)), b.left)])
	b.left -= int64(n)
	if errors.Is(err, io.EOF) && b.left > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// CommittedBlobs yields the path and the blob of each file in the last commit, at or below git's folder.
// Without a commit there are none.
func (g Git) CommittedBlobs() iter.Seq2[string, string] {
	return func(yield func(path, id string) bool) {
		records, _ := g.List(nil, "ls-tree", "-r", "-z", "HEAD")
		for _, record := range records {
			entry, name, _ := strings.Cut(record, "\t")
			if _, id, isFile := strings.Cut(entry, " blob "); isFile && !yield(name, id) {
				return
			}
		}
	}
}
