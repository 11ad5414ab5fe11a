package tree_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"loopguard/internal/history/tree"
	"loopguard/test/kit"
)

func (f *folder) changes(before, after tree.Scanned) []tree.Change {
	changes, err := tree.Changes(f.blobs, []tree.Span{{Before: before.Checkpoint, After: after.Checkpoint}})
	kit.Check(f.T, err)
	return changes
}

func (f *folder) contents() tree.Contents {
	return tree.Contents{Blobs: f.blobs, Largest: tree.MaxShown}
}

// roundTrip makes a change, and has git take its patch back and apply it again. It returns the patch.
func (f *folder) roundTrip(change func()) (patch string) {
	f.T.Helper()
	before := f.take()
	f.Shell("cp -a . ../copy")
	change()
	after := f.take()
	for _, change := range f.changes(before, after) {
		patch += f.contents().Patch(f.T.Context(), change)
	}
	f.In("../copy").Feed(patch).Run("git", "apply", "--whitespace=nowarn").Want(0)
	copied := *f
	copied.scanner = tree.Scanner{Dir: f.Path("../copy"), Top: f.Path("../copy"), Cache: f.Path("~/other-cache")}
	if copied.take().Name != after.Name {
		f.T.Errorf("git made something else of:\n%s", patch)
	}
	return patch
}

func TestGitAppliesAPatch(t *testing.T) {
	const files = `seq 40 >lines; printf 'no end' >open; printf 'a\r\nb\r\n' >dos; : >empty; ln -s lines link; mkdir d; echo x >d/x
		printf -- '-- a\n++ b\n' >signs; echo .env >.gitignore; echo SECRET >.env`
	for name, script := range map[string]string{
		"two hunks":           "seq 40 | sed -e 's/^3$/x/' -e '/^38$/d' >lines",
		"ends of lines":       `echo >>open; printf 41 >>lines; printf 'a\r\nc\r\n' >dos`,
		"added and removed":   "echo n >d/new; rm lines open signs",
		"empty files":         "rm empty; : >new; : >lines",
		"an empty file fills": "echo full >empty",
		"modes":               "chmod +x lines open; echo more >>lines; echo x >run; chmod +x run",
		"links":               "rm link open; ln -s dos link; ln -s dos open; ln -s d new",
		"a link becomes text": "rm link; echo real >link",
		"swaps":               "rm -r d lines; echo flat >d; mkdir lines; echo in >lines/in",
		"odd names":           `for n in 'a b' 'q"q' 'b\b' é "$(printf 't\tn\nx')" -- ' lead'; do echo x >"./$n"; done; : >'e m'`,
		"bytes":               `printf 'caf\351\n\014\n' >>lines`,
		"notes among patches": "echo more >>.env; chmod +x dos; : >.a; echo more >>lines",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, files)
			kit.Contains(t, f.roundTrip(func() { f.Shell(script) }), "!SECRET")
		})
	}
}

func TestGitAppliesRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(21, 1))
	line := func() string {
		return []string{"a\n", "b\n", "\n", "}\n", "c\r\n", "d", fmt.Sprintln(random.Int())}[random.IntN(7)]
	}
	f := newFolder(t, "")
	edited := map[string]string{}
	for i := range 200 {
		var before, after strings.Builder
		rarity := 1 + random.IntN(12)
		for range random.IntN(10 + i*i/40) {
			old := line()
			before.WriteString(old)
			if random.IntN(rarity) == 0 {
				old = []string{"", line(), old + line()}[random.IntN(3)]
			}
			after.WriteString(old)
		}
		f.Write(fmt.Sprint(i), before.String())
		edited[fmt.Sprint(i)] = after.String()
	}
	f.roundTrip(func() {
		for name, text := range edited {
			f.Write(name, text)
		}
	})
}

func TestLinesAreCountedOnlyInText(t *testing.T) {
	f := newFolder(t, `printf -- '1\n-- 2\n3\n' >text; printf 'a\0\n' >binary`)
	before := f.take()
	f.Shell(`printf '1\n++ 4\n5\n3' >text; printf 'b\0\n' >binary`)
	changes := f.changes(before, f.take())
	f.contents().CountLines(t.Context(), changes)
	if binary, text := changes[0], changes[1]; binary.Added != 0 || text.Added != 3 || text.Removed != 2 {
		t.Errorf("the changes are %+v", changes)
	}
	kit.Contains(t, f.contents().Patch(t.Context(), changes[0]), "Binary files a/binary and b/binary differ")
}
