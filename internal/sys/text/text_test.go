package text

import "testing"

func TestEscape(t *testing.T) {
	for raw, want := range map[string]string{
		"a\tb\nü日本":                "a\tb\nü日本",
		"\x1b[2J\r\x7f\u009b":      `\x1b[2J\r\x7f\u009b`,
		"\u202a\u202e\u2066\u2069": `\u202a\u202e\u2066\u2069`,
		"\xff":                     `\xff`,
	} {
		if got := Escape(raw); got != want {
			t.Errorf("%q became %q", raw, got)
		}
	}
}

func TestClip(t *testing.T) {
	for long, want := range map[string]string{"äöü": "äöü", "äöüß": "äö…"} {
		if got := Clip(long, 3); got != want {
			t.Errorf("%q became %q", long, got)
		}
	}
}
