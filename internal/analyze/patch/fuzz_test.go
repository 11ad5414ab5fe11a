package patch

import (
	"slices"
	"strings"
	"testing"
)

func FuzzPatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Update File: src/app.py\n*** Move to: src/main.py\n@@\n-a\n+b\n*** End Patch\n")
	f.Add("*** Add File: a b\r\n+x\r\n*** Delete File: é\n*** Move File: a -> b")
	f.Fuzz(func(t *testing.T, text string) {
		paths := Paths(text)
		for _, path := range paths {
			if path == "" || strings.Contains(path, "\n") || !strings.Contains(text, path) {
				t.Errorf("%q is no path of the patch", path)
			}
		}
		if got := Paths(strings.ReplaceAll(text, "\n", "\r\n")); !slices.Equal(got, paths) {
			t.Errorf("with CRLF %q, without %q", got, paths)
		}
		if got := Paths("*** Add File: new\n+" + strings.ReplaceAll(text, "\n", "\n+")); !slices.Equal(got, []string{"new"}) {
			t.Errorf("a file's content was read as the paths %q", got)
		}
	})
}
