//go:build pwsh

package powershell_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopguard/internal/analyze/powershell"
	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

// These tests compare the parser with PowerShell's own, which only parses: no text is run.

type outline struct{ Found, Errors []string }

func pwsh(t *testing.T, args ...string) string {
	w := kit.NewBare(t).With("PATH="+os.Getenv("PATH"), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	return w.Run("pwsh", append([]string{"-NoProfile", "-NonInteractive"}, args...)...).Want(0).Stdout
}

func compare(t *testing.T, names, texts []string) {
	data, err := json.Marshal(texts)
	kit.Check(t, err)
	file := filepath.Join(t.TempDir(), "texts.json")
	kit.Check(t, os.WriteFile(file, data, 0o600))
	script := kit.Repo("internal/analyze/powershell/testdata/outline.ps1")
	total := 0
	for i, want := range kit.Decode[[]outline](t, pwsh(t, "-File", script, file)) {
		got, err := powershell.Outline(texts[i])
		if len(want.Errors) > 0 {
			if err == nil {
				t.Errorf("%s: only PowerShell refuses it: %v", names[i], want.Errors)
			}
			continue
		}
		total += len(want.Found)
		missed, extra := without(want.Found, got), without(got, want.Found)
		if err != nil {
			t.Errorf("%s: %v", names[i], err)
		} else if len(missed)+len(extra) > 0 {
			t.Errorf("%s\nmissed: %q\n extra: %q", names[i], missed, extra)
		}
	}
	if t.Logf("%d texts, with %d commands and redirections", len(texts), total); total == 0 {
		t.Error("nothing was compared")
	}
}

// without takes each of others out of all, once.
func without(all, others []string) []string {
	left := slices.Clone(all)
	for _, other := range others {
		if i := slices.Index(left, other); i >= 0 {
			left = slices.Delete(left, i, i+1)
		}
	}
	return left
}

func TestOracleAgreesOnTheCases(t *testing.T) {
	var texts []string
	for _, c := range effectCases(t) {
		texts = append(texts, c.text)
	}
	for line := range strings.Lines(kit.Seeds(t, "cases/powershell.jsonl")[0]) {
		if c := kit.Decode[struct{ Command, Shell string }](t, line); c.Shell == "powershell" {
			texts = append(texts, strings.NewReplacer("{hostpid}", "7", "{ws}", "/ws").Replace(c.Command))
		}
	}
	compare(t, texts, texts)
}

func TestOracleAgreesOnItsOwnScripts(t *testing.T) {
	var files, texts []string
	home := strings.TrimSpace(pwsh(t, "-Command", "$PSHOME"))
	kit.Check(t, filepath.WalkDir(home, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".ps1", ".psm1", ".psd1"}, filepath.Ext(file)) {
			return err
		}
		data, err := os.ReadFile(file)
		files, texts = append(files, file), append(texts, store.Text(data))
		return err
	}))
	compare(t, files, texts)
}
