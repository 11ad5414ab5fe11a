package analyze

import (
	"slices"
	"testing"

	"loopguard/internal/call"
)

func TestEditsAndPatchesHaveOperations(t *testing.T) {
	effects, _ := Effects([]call.Action{
		{Kind: call.Edit, Text: "a"},
		{Kind: call.Edit},
		{Kind: call.Patch, Text: "*** Add File: b\n*** Update File: c\n*** Delete File: /d\n"},
	}, Env{Dir: "/ws/src", Root: func() string { return "/ws" }})
	want := []call.Write{
		{Op: call.Modify, Path: "/ws/src/a"},
		{Op: call.Modify, Path: "/ws"},
		{Op: call.Replace, Path: "/ws/src/b"},
		{Op: call.Modify, Path: "/ws/src/c"},
		{Op: call.Remove, Path: "/d"},
	}
	if !slices.Equal(effects.Writes, want) {
		t.Errorf("got %+v", effects.Writes)
	}
}
