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

// installed copies a binary as make install does, since how a file was written changes how fast it starts.
func installed(t *testing.T, binary string) string {
	dir := t.TempDir()
	run(t, dir, "cp", binary, ".")
	return filepath.Join(dir, filepath.Base(binary))
}

// build uses the source's own Makefile, because the linker's settings count too.
func build(t *testing.T, source string) string {
	run(t, source, "make", "build")
	return installed(t, filepath.Join(source, "bin", "loopguard"))
}

func buildTree(t *testing.T) string { return build(t, kit.Repo()) }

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
	return build(t, source)
}
