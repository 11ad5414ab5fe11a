package store

import "testing"

func TestText(t *testing.T) {
	for _, test := range []struct{ name, data, want string }{
		{"empty", "", ""},
		{"shorter than a BOM", "a", "a"},
		{"line ends", "a\r\nb\rc\n", "a\nb\nc\n"},
		{"two BOMs", BOM + BOM + "é", "é"},
		{"UTF-16LE", "\xff\xfe\xe9\x00\r\x00\n\x00\x3d\xd8\x00\xde", "é\n😀"},
		{"UTF-16BE", "\xfe\xff\x00\xe9\x00\r\x00\n\xd8\x3d\xde\x00", "é\n😀"},
		{"UTF-16 with nothing in it", "\xff\xfe", ""},
		{"half a surrogate pair", "\xff\xfe\x3d\xd8a\x00", "\ufffda"},
		{"other bytes are left for the caller", "caf\xe9", "caf\xe9"},
		{"and so after a BOM", BOM + "caf\xe9", "caf\xe9"},
	} {
		if got := Text([]byte(test.data)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
