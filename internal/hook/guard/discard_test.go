package guard

import (
	"testing"

	"loopguard/internal/call"
)

// oneFolder is a disk on which /ws/src is the only folder.
type oneFolder struct{ Disk }

func (oneFolder) IsDir(path string) bool { return path == "/ws/src" }

func TestWhichDiscardsAreSweeping(t *testing.T) {
	for _, test := range []struct {
		kind  call.DiscardKind
		names []string
		want  bool
	}{
		{call.Changes, nil, true},
		{call.Changes, []string{"a.go", "app/[id].tsx"}, false},
		{call.Changes, []string{"a.go", "*.md"}, true},
		{call.Changes, []string{"a.go", "src"}, true},
		{call.Changes, []string{"/ws/src"}, true},
		{call.Changes, []string{"gone/"}, true},
		{call.Changes, []string{":/"}, true},
		{call.Changes, []string{"./" + call.Unknown}, false},
		{call.Untracked, []string{"a.go"}, false},
		{call.Untracked, nil, true},
		{call.Stashes, nil, true},
		{call.Stashes, []string{"0"}, false},
		{call.Commits, nil, false},
		{call.Worktree, []string{"src"}, false},
	} {
		d := call.Discard{Kind: test.kind, Repo: "/ws", Names: test.names}
		if IsSweeping(d, oneFolder{}) != test.want {
			t.Errorf("%+v: want %t", d, test.want)
		}
	}
}

func TestADiscardAsksOnlyAboutWhatItLoses(t *testing.T) {
	const plain = "discard work that is not committed"
	for _, test := range []struct {
		repo string
		lost []string
		want string
	}{
		{shop, nil, ""},
		{"", nil, plain},
		{shop, []string{"a\x1b"}, plain + `: a\x1b (git stash would keep it)`},
		{shop, []string{"a", "b", "c", "d", "e", "f", "g"}, plain + ": a, b, c, d, e and 2 more (git stash would keep it)"},
	} {
		effects := call.Effects{Discards: []call.Discard{{Repo: test.repo}}}
		if got := Judge(&effects, world{lost: test.lost}.facts()).What(); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
