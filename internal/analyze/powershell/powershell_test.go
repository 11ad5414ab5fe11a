package powershell_test

import (
	"regexp"
	"strings"
	"testing"

	"loopguard/internal/analyze/program"
	"loopguard/internal/analyze/shell"
	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
	"loopguard/test/fake"
	"loopguard/test/kit"
)

// The commands here are text for the analyser. None is ever run.

var disk = fake.Disk{
	"/ws/.git/HEAD":   "",
	"/ws/src/main.go": "",
	"/ws/build.ps1":   "New-Item built; Stop-Process -Id 7",
	"/opt/job.ps1":    "param([string]$Name = 'usual', [switch]$Keep)\nif (-not $Keep) { ri \"$PSScriptRoot/$Name\" }",
	"/opt/job.bat":    "@echo off\r\nrem del a\r\ndel b\r\ngoto end\r\ndel c\r\n",
	"/opt/app.pid":    "7\n",
}

func analyse(text string) program.Process {
	p := program.Start(fake.World(disk, shell.New()), "/ws")
	p.RunPowerShell(text, "")
	return p
}

type effectCase struct{ text, want string }

// effectCases reads testdata/cases/powershell.txt, which the README beside it describes.
func effectCases(t testing.TB) (cases []effectCase) {
	var text string
	for line := range strings.Lines(kit.Seeds(t, "cases/powershell.txt")[0]) {
		if want, ends := strings.CutPrefix(line, "=>"); ends {
			cases = append(cases, effectCase{strings.TrimSpace(text), strings.TrimSpace(want)})
			text = ""
		} else if !strings.HasPrefix(line, "##") {
			text += line
		}
	}
	return cases
}

func describe(p program.Process) string {
	var lines []string
	for _, w := range p.Effects.Writes {
		lines = append(lines, string(w.Op)+strings.TrimPrefix(strings.TrimPrefix(w.String(), "write"), "remove"))
	}
	rest := p.Effects
	rest.Writes = nil
	lines = append(lines, rest.Describe()...)
	if len(p.Problems) > 0 {
		lines = append(lines, "problem")
	}
	// A temporary file's number only keeps it apart from others.
	return regexp.MustCompile(`tmp\d+`).ReplaceAllString(call.Show(strings.Join(lines, "; ")), "tmp")
}

func TestEffects(t *testing.T) {
	for _, c := range effectCases(t) {
		if got := describe(analyse(c.text)); got != c.want {
			t.Errorf("%s\n got: %s\nwant: %s", c.text, got, c.want)
		}
	}
}

func TestWindowsLineEndingsAndTypographicMarks(t *testing.T) {
	got := describe(analyse("ni `\r\n –Path “a b”\r\n@'\r\nri c\r\n'@ > d"))
	if want := "create /ws/a b; replace /ws/d"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func nest(open, inner, end string, levels int) string {
	return strings.Repeat(open, levels) + inner + strings.Repeat(end, levels)
}

// Each of these would take for ever, or all memory or stack, if it were followed in full.
func TestExplosionsAreGivenUp(t *testing.T) {
	for _, text := range []string{
		"ni a" + strings.Repeat(" ", program.MaxText),
		nest("(", "ni a", ")", 100000),
		nest(`"$(`, "ni a", `)"`, 100000),
		nest("@{a=", "1", "}", 100000),
		strings.Repeat("if (1) {", 100000),
		strings.Repeat("switch (1) {", 50000),
		strings.Repeat("foreach ($a in ", 50000),
		strings.Repeat("[a(", 100000),
		strings.Repeat("[a]", 100000) + "1",
		strings.Repeat("!", 100000) + "1",
		strings.Repeat("$a=", 100000) + "1",
		strings.Repeat("return ", 100000) + "(",
		"$a" + strings.Repeat(".b", 100000),
		"$a" + strings.Repeat(".b($a", 100000),
		"$a=1,1;" + strings.Repeat("$a=$a,$a;", 100),
		nest("1,2,3,4,5,6,7,8,9 | % {", "ni $_", "}", 30),
		`$x='iex $x; iex $x'; iex $x`,
		`$x={& $x; & $x}; & $x`,
		strings.Repeat("cmd /c ", 50000) + "del a",
		"ri " + strings.Repeat("-ea 0 ", 150000),
	} {
		if p := analyse(text); len(p.Problems) == 0 {
			t.Errorf("%.40s: no problem is reported", text)
		}
	}
}

func TestAStringThatDoublesBecomesUnknown(t *testing.T) {
	for _, step := range []string{`$a="$a$a";`, `$a=$a+$a;`} {
		for _, w := range analyse("$a='xx';" + strings.Repeat(step, 100) + `ni "./$a"`).Effects.Writes {
			if call.Known(w.Path) || len(w.Path) > program.MaxText {
				t.Errorf("%s: got a path of %d bytes", step, len(w.Path))
			}
		}
	}
}

func FuzzPowerShell(f *testing.F) {
	for _, c := range effectCases(f) {
		f.Add(c.text, false)
	}
	f.Add(`ri C:a, \\nas\files\b, /c/d > NUL; cmd /c "cd /d D:\ & del x"`, true)
	f.Fuzz(func(t *testing.T, text string, onWindows bool) {
		world, dir := fake.World(disk, shell.New()), "/ws"
		if onWindows {
			world.Paths, dir = paths.Rules{Windows: true}, `C:\ws`
		}
		p := program.Start(world, dir)
		p.RunPowerShell(text, "")
		for _, w := range p.Effects.Writes {
			if !paths.IsAbs(w.Path) {
				t.Errorf("relative path %q", w.Path)
			}
		}
	})
}
