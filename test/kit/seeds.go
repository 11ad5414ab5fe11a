package kit

import (
	"io/fs"
	"os"
	"testing"
)

// Seeds returns the content of each file under testdata that matches the glob, of which there must be one.
func Seeds(t testing.TB, glob string) (texts []string) {
	t.Helper()
	testdata := os.DirFS(Repo("testdata"))
	names, err := fs.Glob(testdata, glob)
	if len(names) == 0 {
		t.Fatalf("no fixture matches %s: %v", glob, err)
	}
	for _, name := range names {
		data, err := fs.ReadFile(testdata, name)
		Check(t, err)
		texts = append(texts, string(data))
	}
	return texts
}
