package e2e

import (
	"io"
	"os"
	"strings"
	"testing"

	"loopguard/test/kit"
)

func TestA4BadInputPassesAndSaysWhy(t *testing.T) {
	w := quietWorld(t)
	w.StartLoop()
	edit := strings.TrimSuffix(agy("file_change"), "}")
	for why, inputs := range map[string][]string{
		"not a JSON object": {"[]", "123"},
		"unfinished":        {edit},
		"empty":             {"", " \n"},
		"not valid JSON":    {"not json", "\x00\xff", "{bad: json", edit + ",}", `{"a":[}]`},
		"max depth":         {edit + `,"x":` + strings.Repeat("[", 5<<20)},
		"larger than":       {edit + `,"x":"` + strings.Repeat("x", 40<<20) + `"}`},
	} {
		for _, input := range inputs {
			r := w.Hook(input).Want(0, why)
			if r.Stdout != `{"decision":"allow"}`+"\n" || strings.Count(r.Stderr, "\n") != 1 {
				t.Errorf("%.40q: stdout %q, stderr %q", input, r.Stdout, r.Stderr)
			}
		}
	}
	if r := w.Hook("not json", "--host", "claude"); r.Stdout != "" {
		t.Errorf("Claude's pass is silence, got %q", r.Stdout)
	}
}

func TestOddButValidInputIsJudged(t *testing.T) {
	w := world(t)
	w.StartLoop()
	edit := agy("file_change")
	w.Hook("\ufeff\r\n" + strings.ReplaceAll(edit, ",", ",\r\n") + "\r\ntrailing").Denies()
	w.Hook("\ufeff\ufeff" + edit).Denies()
	w.Hook(edit, "--future", "flag", "--host=claude").Denies().Want(0, `"decision":"deny"`)
	w.Hook(edit, "--host", "nobody").Denies().Want(0, "unknown --host")
	w.Feed(w.Fill(edit)).Run("loopguard").Want(0).Reply().Denies()
}

func TestStdinLeftOpen(t *testing.T) {
	w := world(t)
	w.StartLoop()
	for input, want := range map[string]string{
		agy("file_change"): `"deny"`, `{"toolCall":`: "no verdict within 2s", "not json": `"allow"`,
	} {
		cmd := w.Command("loopguard", "hook")
		stdin, err := cmd.StdinPipe()
		kit.Check(t, err)
		p := w.Launch(cmd)
		_, err = io.WriteString(stdin, w.Fill(input))
		kit.Check(t, err)
		p.Wait().Want(0, want).Reply()
	}
}

func TestOversizedInputIsDrained(t *testing.T) {
	w := world(t)
	cmd := w.Command("loopguard", "hook")
	stdin, err := cmd.StdinPipe()
	kit.Check(t, err)
	p := w.Launch(cmd)
	_, err = io.WriteString(stdin, strings.Repeat(`{"a":`, 2<<20))
	kit.Check(t, err) // a broken pipe here would fail the hook on some hosts
	kit.Check(t, stdin.Close())
	p.Wait().Want(0, `"allow"`)
}

func TestClosedStdout(t *testing.T) {
	w := world(t)
	reader, writer, err := os.Pipe()
	kit.Check(t, err)
	kit.Check(t, reader.Close())
	defer writer.Close()
	cmd := w.Feed(w.Fill(agy("file_change"))).Command("loopguard", "hook")
	cmd.Stdout = writer
	w.Launch(cmd).Wait().Want(0)
}
