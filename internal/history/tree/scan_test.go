package tree_test

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/test/kit"
)

func TestWhatIsLeftOut(t *testing.T) {
	f := newFolder(t, `mkdir -p node_modules dist build vendor env state data pkg/__pycache__
		touch node_modules/x dist/x build/x vendor/x vendor/patched env/pyvenv.cfg state/x data/x .env ignored.log kept.log
		printf 'dist\nvendor\ndata\n.env\n*.log\n' >.gitignore; git add -f vendor/patched kept.log
		truncate -s 67108865 large; mkfifo fifo; ln -s /nowhere link; touch `+tree.TempName)
	f.scanner.Own = []string{f.Path("state")}
	scanned := f.take()
	f.wantKinds(scanned, map[string]tree.Kind{
		".env": tree.File, "data/x": tree.File, "build/x": tree.File, "kept.log": tree.File, "vendor/patched": tree.File,
		"link": tree.Link, "pkg": tree.Folder, tree.TempName: tree.Absent,
		"node_modules": tree.Output, "dist": tree.Output, "vendor/x": tree.Output, "env": tree.Output, "state": tree.Output,
		"ignored.log": tree.Output, "pkg/__pycache__": tree.Output,
		"large": tree.LargeFile, "fifo": tree.Unreadable, ".git": tree.Repository,
	})
	if left := scanned.LeftOut; len(left) != 2 || left[0].Path != "fifo" || left[1].Path != "large" {
		t.Errorf("it names %v as left out", left)
	}
}

func TestOutsideGitAManifestMarksBuildOutputButNotSource(t *testing.T) {
	f := newFolder(t, "rm -r .git; mkdir dist pkg bin; touch go.mod dist/x pkg/x bin/x")
	f.wantKinds(f.take(), map[string]tree.Kind{"dist": tree.Output, "pkg/x": tree.File, "bin/x": tree.File})
}

// fill makes links to one empty file, which is far quicker than to make as many files.
func (f *folder) fill(dir string, files int) {
	first := f.Write(dir+"/0", "")
	for i := 1; i < files; i++ {
		kit.Check(f.T, os.Link(first, f.Path(dir+"/"+strconv.Itoa(i))))
	}
}

func TestAnIgnoredFolderWithTooMuchInItIsLeftOutWhole(t *testing.T) {
	f := newFolder(t, `printf 'fits\nmany\nheavy\nflat\nnested\nkept/*\n!.gitkeep\n' >.gitignore
		mkdir heavy kept; truncate -s 33M heavy/a heavy/b; touch kept/.gitkeep`)
	f.fill("fits", 2000)
	f.fill("many/a", 1000)
	f.fill("many/b", 1001)
	f.fill("flat", 12000)
	f.fill("nested/flat", 12000)
	f.fill("kept", 2001)
	f.wantKinds(f.take(), map[string]tree.Kind{
		"fits/1999": tree.File, "many": tree.Bulk, "heavy": tree.Bulk, "flat": tree.Bulk, "nested": tree.Bulk,
		"kept/.gitkeep": tree.File, "kept/7": tree.Bulk,
	})
}

func TestPastItsLimitACheckpointLeansOnGitOrCopiesNothing(t *testing.T) {
	for _, limit := range []tree.Amount{{Files: 3}, {Bytes: 25}} {
		f := newFolder(t, `mkdir d; echo committed >d/a; echo also committed >b; echo old >c; git add .; git commit -qm start
			echo edited >c; echo untracked >u`)
		f.scanner.Limit = limit
		if !f.take().LeansOnGit || f.holds("committed\n") || !f.holds("edited\n") || !f.holds("untracked\n") {
			t.Errorf("within %v, it did not copy just what git lacks", limit)
		}
		f.Shell("echo first >v; echo second >w; echo third >x")
		if _, err := f.tryTake(); !errors.Is(err, tree.ErrTooLarge) || f.holds("first\n") {
			t.Errorf("past %v, it gave %v, or copied something", limit, err)
		}
		f.scanner.Limit = tree.Amount{}
		if f.take().LeansOnGit || !f.holds("committed\n") {
			t.Error("with no limit, it still leaves a file to git")
		}
	}
}

func TestAFolderOfVeryManyFilesIsRefused(t *testing.T) {
	for _, dir := range []string{".", "inner"} {
		f := newFolder(t, "")
		f.fill(dir, 30)
		f.Shell("git add .; git commit -qm start")
		f.scanner.Limit.Files = 5
		if _, err := f.tryTake(); !errors.Is(err, tree.ErrTooLarge) {
			t.Errorf("in %s it gave %v", dir, err)
		}
	}
}

func TestOnANearlyFullDiskOnlySmallFilesThatGitLacksAreCopied(t *testing.T) {
	f := newFolder(t, "echo committed >a; git add .; git commit -qm start; echo mine >mine; truncate -s 2M large")
	f.free, f.scanner.Limit.Files, f.scanner.MakesDo = 400e6, 1000, true
	scanned := f.take()
	f.wantKinds(scanned, map[string]tree.Kind{"a": tree.File, "mine": tree.File, "large": tree.LargeFile})
	if !scanned.LackedRoom || f.holds("committed\n") || !f.holds("mine\n") {
		t.Errorf("it took %+v", scanned)
	}
	f.Shell("for i in 1 2 3 4 5 6 7 8 9; do echo $i >$i; done")
	f.free = 50_000
	if _, err := f.tryTake(); !errors.Is(err, blob.ErrDiskFull) || f.holds("1\n") {
		t.Errorf("it gave %v, or used up space in vain", err)
	}
}

func TestTheCacheSparesOnlyFilesThatHaveNotChanged(t *testing.T) {
	f := newFolder(t, "echo same >same; echo aaaa >edited; echo aaaa >replaced; touch -r same edited replaced")
	settle()
	f.take()
	// A file that is read again would be stored again, so this shows which ones are.
	kit.Check(t, os.Remove(f.blobs.Path(blob.Of([]byte("same\n")))))
	f.Shell("echo bbbb >edited; echo cccc >new; mv new replaced; touch -r same edited replaced")
	f.take()
	if f.holds("same\n") || !f.holds("bbbb\n") || !f.holds("cccc\n") {
		t.Error("it did not read just the changed files")
	}
	kit.Check(t, tree.Distrust(f.scanner.Cache))
	kit.Check(t, os.RemoveAll(string(f.blobs)))
	if scanned := f.take(); !f.holds("same\n") || f.node(scanned, "same").Kind != tree.File {
		t.Error("a cache that is distrusted still vouches for a content")
	}
}

func TestADamagedCacheChangesNoCheckpoint(t *testing.T) {
	f := newFolder(t, "mkdir d; echo a >d/a; echo b >b")
	settle()
	want := f.take().Checkpoint
	whole := f.Read(f.scanner.Cache)
	for at := 0; at < len(whole); at += 23 {
		for _, damaged := range []string{whole[:at], whole[:at] + string([]byte{whole[at] ^ 1}) + whole[at+1:]} {
			f.Write(f.scanner.Cache, damaged)
			if got := f.take().Checkpoint; got != want {
				t.Fatalf("with damage at byte %d, the checkpoint is another", at)
			}
		}
	}
}

func TestTheCacheFollowsTheRulesAndTheIndex(t *testing.T) {
	f := newFolder(t, "mkdir d; echo x >d/x")
	for _, step := range []struct {
		script    string
		isIgnored bool
	}{
		{"true", false}, {"echo x >.gitignore", true}, {"git add -f d/x", false}, {"git rm -q --cached d/x", true},
		{"echo '!x' >d/.gitignore", false}, {"rm d/.gitignore .gitignore; echo d >.git/info/exclude", true},
	} {
		f.Shell(step.script)
		settle()
		if got := f.node(f.take(), "d/x").Ignored; got != step.isIgnored {
			t.Errorf("after %q, it is ignored: %t", step.script, got)
		}
	}
}

func TestACheckpointsNameIsWhatGitWouldSee(t *testing.T) {
	f := newFolder(t, "echo a >a; echo .env >.gitignore")
	last := f.take().Name
	for _, script := range []string{
		"same: echo s >.env", "same: mkdir -p empty/too", "same: chmod 600 a", "same: git add .", "same: touch a",
		"echo b >a", "chmod +x a", "mv a empty", "ln -s x link",
	} {
		script, isSame := strings.CutPrefix(script, "same: ")
		f.Shell(script)
		name := f.take().Name
		if (name == last) != isSame {
			t.Errorf("after %q, the name is the same: %t", script, !isSame)
		}
		last = name
	}
}

func TestAManifestCannotLeadOutOfItsFolderOrIntoGit(t *testing.T) {
	f := newFolder(t, "")
	for _, path := range []string{"../outside", "./x", ".git/hooks/pre-commit", "fine/x"} {
		nodes := []tree.Located{{Path: path, Node: tree.Node{Kind: tree.File, Content: blob.Of(nil)}}}
		planted, err := tree.Amend(f.blobs.NewWriter(f.free), tree.Checkpoint{}, nodes)
		kit.Check(t, err)
		edits, err := tree.Compare(f.blobs, tree.Span{After: planted})
		isListed := slices.ContainsFunc(edits, func(e tree.Edit) bool { return e.After.Kind == tree.File })
		if isFine := path == "fine/x"; isListed != isFine || (err == nil) != isFine {
			t.Errorf("%s gave %v, %v", path, edits, err)
		}
	}
}
