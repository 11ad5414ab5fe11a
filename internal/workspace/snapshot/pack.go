package snapshot

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
)

const (
	// packFrom is the number of files from which one pack beats an object file for each.
	packFrom = 100
	// packLimit is the size above which a file gains nothing from sharing a pack.
	packLimit = 1 << 20
)

// pack stores the content of many small files in one pack, where update-index
// then finds it. A file that is skipped or changes meanwhile is stored by update-index.
func pack(g git.Git, d disk, names []string) error {
	r, w := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.CloseWithError(writeBlobs(w, d, names))
	}()
	// Without this, glibc hands zlib's buffers back to the kernel after every file.
	err := g.WithEnv("MALLOC_TRIM_THRESHOLD_=16777216").Run(r, nil, "fast-import", "--quiet", "--depth=0")
	r.Close()
	<-done
	return err
}

func writeBlobs(w io.Writer, d disk, names []string) error {
	out := bufio.NewWriterSize(w, 64<<10)
	for _, name := range names {
		if info, err := os.Lstat(d.place(name)); err != nil || isLink(info) || info.Size() > packLimit {
			continue
		}
		data, err := store.ReadFile(d.place(name), packLimit)
		if err != nil {
			continue
		}
		if _, err := fmt.Fprintf(out, "blob\ndata %d\n%s\n", len(data), data); err != nil {
			return err
		}
	}
	return out.Flush()
}
