package shell

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// harmless commands only create and copy files, in a scratch folder that holds in.txt and sub/.
var harmless = []string{
	`echo x >a 2>b; echo y >>sub/c; echo z >/dev/null; echo '>no' \>no`,
	`: >"a b" >'c$d' >e\ f`,
	`cd sub && touch a ../b; cd - >/dev/null; (cd sub); touch c`,
	`d=sub; f=$d/a.txt; cp in.txt $f; cp in.txt "${f%.txt}.md"; cp in.txt $d`,
	`for n in a b; do echo $n >"$n.${EXT:-txt}"; done`,
	`w() { cat >"$1"; }; echo x | w a; unused() { touch b; }`,
	`echo x | tee a sub/b | cat >c`,
	"cat >a <<'E'\n$(touch no)\nE\ncat <<E\n$(touch b)\nE",
	`sh -c 'touch "$1"' _ a; eval "touch b"; echo 'touch c' | sh`,
	`printf '%s\n' a b | xargs touch; echo c | xargs -I{} touch sub/{}.x`,
	`env A=1 touch a; x=$(touch b; echo c); touch "$x"`,
	`case start in stop) touch no;; st*) touch a;; esac; false && touch no; true || touch no`,
	`set -- a b c; shift; touch "$@"`,
	`sort -o a in.txt; dd if=in.txt of=b 2>/dev/null; tar cf c.tar in.txt; sed s/a/b/ in.txt; grep -c '>' in.txt; true`,
	`echo 'touch a' >s.sh; sh s.sh; ln -s in.txt b; touch -r in.txt c`,
}

func files(t *testing.T, dir string) map[string]bool {
	found := map[string]bool{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		found[path] = true
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestWritesAgreeWithARealShell(t *testing.T) {
	for _, text := range harmless {
		dir := t.TempDir()
		run := func(text string) {
			cmd := exec.Command("sh", "-c", text)
			cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", text, err, out)
			}
		}
		run("mkdir sub; echo a >in.txt")
		want := files(t, dir)
		for _, w := range analyse(dir, text).Effects.Writes {
			want[filepath.Clean(w.Path)] = true
		}
		run(text)
		if got := files(t, dir); !maps.Equal(got, want) {
			t.Errorf("%s\nthe shell left %q\nthe analysis   %q", text, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
		}
	}
}
