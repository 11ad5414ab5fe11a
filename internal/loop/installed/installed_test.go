package installed

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestOnlyEditsByHandAreFound(t *testing.T) {
	during := time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)
	before, after := during.Add(-time.Hour), during.Add(time.Hour)
	const site = "venv/lib/python3.12/site-packages/"
	files := []struct {
		path, text string
		written    time.Time
		isEdited   bool
	}{
		{path: "node_modules/old/package.json", written: before},
		{path: "node_modules/old/index.js", written: before},
		{path: "node_modules/old/lib/edited.js", written: during, isEdited: true},
		{path: "node_modules/old/lib/by-the-user.js", written: after},
		{path: "node_modules/old/build/addon.node", written: during},
		{path: "node_modules/old/node_modules/inner/package.json", written: during},
		{path: "node_modules/old/node_modules/inner/index.js", written: during},
		{path: "node_modules/@new/one/package.json", written: during},
		{path: "node_modules/@new/one/index.js", written: during},
		{path: "node_modules/.prisma/client/package.json", written: before},
		{path: "node_modules/.prisma/client/index.js", written: during},
		{path: "node_modules/generated/index.js", written: during},
		{path: "node_modules/.pnpm/a@1/node_modules/a/package.json", written: before},
		{path: "node_modules/.pnpm/a@1/node_modules/a/index.mjs", written: during, isEdited: true},
		{path: "venv/pyvenv.cfg", written: before},
		{path: "venv/bin/tool.py", written: during},
		{path: site + "old-1.dist-info/RECORD", text: "old/a.py,sha256=x,1\nshared.py,,\n", written: before},
		{path: site + "old/a.py", written: during, isEdited: true},
		{path: site + "old/generated.py", written: during},
		{path: site + "new-1.dist-info/RECORD", text: "new.py,sha256=x,1\nshared.py,,\n", written: during},
		{path: site + "new.py", written: during},
		{path: site + "shared.py", written: during},
		{path: "dist/package.json", written: before},
		{path: "dist/index.js", written: during},
	}
	root := t.TempDir()
	var want, got []string
	for _, f := range files {
		path := filepath.Join(root, f.path)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(f.text), 0o644) != nil ||
			os.Chtimes(path, f.written, f.written) != nil {
			t.Fatalf("%s cannot be written", path)
		}
		if f.isEdited {
			want = append(want, path)
		}
	}
	work := []Period{{From: during.Add(-time.Minute), To: during.Add(time.Minute)}}
	for _, folder := range []string{"node_modules", "venv", "dist"} {
		got = append(got, Edited(filepath.Join(root, folder), work)...)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
