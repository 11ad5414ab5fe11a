//go:build unix

package snapshot

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// BenchmarkRound reports the median cost of a round's snapshots in a repository
// of 50,000 files, as a multiple of a "git status" run just before it.
func BenchmarkRound(b *testing.B) {
	w := newSpace(b, "git init -q; printf '*.o\nout/\n' >.gitignore; mkdir out; touch a.o out/a")
	old := time.Now().Add(-time.Hour) // git reads a file again while it is as new as the index
	for i := range 50_000 {
		path := filepath.Join(w.root, fmt.Sprintf("d%d/e%d/f%d.go", i/1000, i/50, i))
		w.must(os.MkdirAll(filepath.Dir(path), 0o755))
		w.must(os.WriteFile(path, fmt.Appendf(nil, "package p // %d\n", i), 0o644))
		w.must(os.Chtimes(path, old, old))
	}
	first := timed(func() { w.take() })
	w.sh("cp .mam/snapshots/git/objects/pack/* .git/objects/pack; git add .; git -c gc.auto=0 commit -qm all")
	w.take()
	var ratios []float64
	var status time.Duration
	for round := 0; b.Loop(); round++ {
		cmd := exec.Command("git", "-C", w.root, "--no-optional-locks", "status", "--porcelain")
		status = timed(func() { w.must(cmd.Run()) })
		cost := timed(func() {
			span := w.step(fmt.Sprintf("for f in d0/e0/f0.go d7/e140/f7000.go new%d; do echo x >>$f; done", round))
			_, err := w.Changes(b.Context(), []Span{span})
			w.must(err)
		})
		ratios = append(ratios, float64(cost)/float64(status))
	}
	slices.Sort(ratios)
	b.ReportMetric(ratios[len(ratios)/2], "x-status")
	b.ReportMetric(status.Seconds()*1000, "status-ms")
	b.ReportMetric(first.Seconds(), "first-take-s")
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}
