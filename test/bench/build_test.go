//go:build bench

package bench

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"loopguard/test/kit"
)

var baseCommit = flag.String("base", "", "a commit whose hook is timed beside this tree's")

func run(t *testing.T, dir string, argv ...string) {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, output)
	}
}

// installed makes fresh copies of a binary, as make install would, for the runs to take in turn. Where a file
// happens to lie in memory moves its start by a few percent, which is as much as is being looked for.
func installed(t *testing.T, binary string) []string {
	var copies []string
	for range 8 {
		dir := t.TempDir()
		run(t, dir, "cp", binary, ".")
		copies = append(copies, filepath.Join(dir, filepath.Base(binary)))
	}
	return copies
}

// builds are the copies of the two loopguard binaries that are compared. There may be no base.
type builds struct{ tree, base []string }

// buildBoth copies once both are built, so that neither's copies are older.
func buildBoth(t *testing.T) builds {
	tree, base := filepath.Join(kit.Bin, "loopguard"), buildBase(t)
	if base == "" {
		return builds{tree: installed(t, tree)}
	}
	return builds{tree: installed(t, tree), base: installed(t, base)}
}

// buildBase returns "" when the commit is not here, as in a shallow clone or an unpacked archive.
func buildBase(t *testing.T) string {
	err := exec.Command("git", "-C", kit.Repo(), "cat-file", "-e", *baseCommit+"^{commit}").Run()
	if err != nil {
		fmt.Printf("There is no commit %q here, so nothing is compared with it. Name one with BASE=.\n", *baseCommit)
		return ""
	}
	source := t.TempDir()
	archive := filepath.Join(t.TempDir(), "base.tar")
	run(t, kit.Repo(), "git", "archive", "-o", archive, *baseCommit)
	run(t, source, "tar", "-xf", archive)
	run(t, source, "make", "build") // its own Makefile, because the build's flags count too
	return filepath.Join(source, "bin", "loopguard")
}
