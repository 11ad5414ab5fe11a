//go:build bench

package bench

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"loopguard/test/kit"
)

// fill writes files that all differ, in 1,000 folders below dir.
func fill(w *kit.World, dir string, files int) {
	for i := range files {
		w.Write(fmt.Sprintf("%s/d%d/e%d/f%d.txt", dir, i%50, i%1000, i), dir+strconv.Itoa(i))
	}
}

// committed is a world whose repository has that many files.
func committed(t *testing.T, files int) *kit.World {
	w := kit.New(t)
	fill(w, ".", files)
	w.Git("add", ".")
	w.Git("-c", "gc.auto=0", "commit", "-qm", "many")
	time.Sleep(time.Second) // git rereads files that are as new as its index
	w.Git("status", "--porcelain")
	return w
}

func TestSavingOneFile(t *testing.T) {
	hook := installed(t, filepath.Join(kit.Bin, "loopguard"))
	// Each call has a content to store that the store has not seen.
	saving := func(name string, w *kit.World) *subject {
		s := hookOf(hook, w, func() string {
			w.Write(".env", strings.Repeat(time.Now().String(), 20))
			return kit.Edit("{ws}/.env")
		}, false)
		s.name, s.target = name, 2.5
		return s
	}
	fresh, full := kit.New(t), kit.New(t)
	for i, files := range []int{1000, 4000, 16000} {
		dir := fmt.Sprint("new", i)
		fill(full, dir, files)
		took := timed(func() { full.Hook(kit.Bash("rm -r " + dir)).Passes() })
		fmt.Printf("%-52s %8.0f ms, %.0f µs each\n", fmt.Sprint("saving ", files, " files"), took.Seconds()*1e3, took.Seconds()*1e6/float64(files))
	}
	empty := &subject{name: "an empty static Go program", w: fresh, stdin: func() string { return "" }}
	empty.copies = installed(t, filepath.Join(kit.Bin, "empty"))
	compare(t, 1000, []*subject{empty, saving("saving one small file", fresh), saving("the same, 21,000 files in the store", full)})
	for _, w := range []*kit.World{fresh, full} {
		if count := len(w.Files("~/.local/state/loopguard/history/entries")); count < 1000 {
			t.Errorf("only %d saves were made", count)
		}
	}
}

func TestSavingBeforeAReset(t *testing.T) {
	w := committed(t, 50000)
	w.Write("README.md", "changed")
	var status, reset []time.Duration
	for range 21 {
		status = append(status, timed(func() { w.Git("status", "--porcelain") }))
		reset = append(reset, timed(func() { kit.Contains(t, w.Hook(kit.Bash("git reset --hard")).Reason, "README.md") }))
	}
	ratio := float64(median(reset)) / float64(median(status))
	const name = "git reset --hard in 50000 files, over git status"
	fmt.Printf("%-52s %8.2f ms %6.2fx%s\n", name, median(reset).Seconds()*1000, ratio, against(ratio, 1.5))
}
