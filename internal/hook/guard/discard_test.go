package guard

import (
	"slices"
	"testing"

	"loopguard/internal/call"
)

// oneFolder is a disk on which /ws/src is the only folder.
type oneFolder struct{ Disk }

func (oneFolder) IsDir(path string) bool { return path == "/ws/src" }

func TestOnlyASweepingDiscardPutsAPlaceAtStake(t *testing.T) {
	for _, test := range []struct {
		kind        call.DiscardKind
		repo        string
		paths, want []string
	}{
		{call.Changes, "/ws", nil, []string{"/ws"}},
		{call.Stashes, "/ws", nil, []string{"/ws"}},
		{call.Changes, "/ws", []string{"a.go", "b.go", "*.md"}, nil},
		{call.Changes, "/ws", []string{"a.go", "src"}, []string{"/ws"}},
		{call.Changes, "/ws", []string{"/ws/src"}, []string{"/ws"}},
		{call.Changes, "/ws", []string{"gone/"}, []string{"/ws"}},
		{call.Changes, "/ws", []string{":/"}, []string{"/ws"}},
		{call.Changes, "/ws", []string{"*"}, []string{"/ws"}},
		{call.UntrackedFiles, "/ws", []string{"a.go"}, nil},
		{call.UntrackedFiles, "/ws", []string{"a.go", "src", "*.md"}, []string{"/ws/src", "/ws/*.md"}},
		{call.UntrackedFolders, "/ws", []string{"build", call.Unknown}, []string{"/ws/build", ""}},
		{call.Changes, "", []string{"/ws/src"}, nil},
		{call.UntrackedFiles, "", []string{"/tmp/a/"}, []string{""}},
	} {
		discard := call.Discard{Kind: test.kind, Repo: test.repo, Paths: test.paths}
		d := call.Danger{Key: call.GitDiscard, Discard: &discard}
		if got := placesAtStake(d, oneFolder{}); !slices.Equal(got, test.want) {
			t.Errorf("%+v: got %q, want %q", *d.Discard, got, test.want)
		}
	}
}
