package edit

import "testing"

func TestOnlyAKeyWithNothingOnItIsRemoved(t *testing.T) {
	for source, want := range map[string]string{
		"a: 1\nhooks:\nz: 2\n":        "a: 1\nz: 2\n",
		"a: 1\nhooks: # mine\nz: 2\n": "a: 1\nhooks: # mine\nz: 2\n",
		"hooks:\n  stop: x\n":         "hooks:\n  stop: x\n",
		"a: 1\n":                      "a: 1\n",
	} {
		if got := RemoveIfEmpty(source, "hooks"); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}
