package redact

import (
	"strings"
	"testing"
)

// Whatever comes before it, a secret is masked, and the command after it stays in view.
func FuzzRedact(f *testing.F) {
	for _, text := range []string{
		`PGPASSWORD="a b" psql postgres://me:pw@db/x`, `curl -H 'Authorization: Bearer t' -d '{"api_key": "k"}' 'http://h/?a=1&token=t'`,
		"mysql -ppw; env --set=secret=s", "echo a\\ b >f && cat >h <<E\nbody\nE",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		masked := Secrets(text)
		if masked != text && !strings.Contains(masked, mask) || strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Errorf("text was lost: %q", masked)
		}
		if got := Secrets(text + "\nAPI_KEY=hunter2 git push"); !strings.HasSuffix(got, "\nAPI_KEY="+mask+" git push") {
			t.Errorf("the next line became %q", got)
		}
		if got := Contents(text + " <<E\nthe body\nE"); strings.Count(got, "the body") > strings.Count(text, "the body") {
			t.Errorf("a here-document is in %q", got)
		}
	})
}
