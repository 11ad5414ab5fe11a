//go:build bench

package bench

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/test/kit"
)

const resultTarget = 2.0

// results times the event after a tool: early in a conversation, late in one, and for a repeat.
func (b builds) results(t *testing.T) []*subject {
	calls := 0
	news := func() string {
		calls++
		output := strings.Repeat("ok  \tshop/cart\t0.213s\n", 20)
		return kit.WithOutput(kit.Bash("go test ./... -run Test"+strconv.Itoa(calls)), output)
	}
	early := hookOf(b.tree, kit.New(t), news, false)
	for range 8 {
		early.once(t)
	}
	// Each run starts from the record as it was after nine calls.
	files := early.w.Files("~/.local/state/loopguard/sessions")
	record := early.w.Read(files[1])
	early.stdin = func() string {
		overwrite(t, files[1], record)
		return news()
	}
	late := hookOf(b.tree, kit.New(t), news, false)
	for range 10_000 {
		late.once(t)
	}
	repeat := hookOf(b.tree, kit.New(t), func() string { return kit.WithOutput(kit.Bash("git status"), "clean") }, false)
	early.name, late.name, repeat.name = "result: the 10th call", "result: the 10,000th call", "result: a repeat, with its note"
	subjects := []*subject{early, late, repeat}
	for _, s := range subjects {
		s.times, s.faults, s.target = nil, nil, resultTarget
	}
	return subjects
}

// asInstalled times all that Claude Code would start for one call: the shell line, for each event whose matcher fits.
func (b builds) asInstalled(t *testing.T) (subjects []*subject) {
	for _, call := range [][2]string{
		{"Read", `{"file_path":"{ws}/src/app.py"}`},
		{"Edit", `{"file_path":"{ws}/src/app.py","new_string":"N"}`},
		{"Bash", `{"command":"go test ./... -run N | tail -20"}`},
	} {
		s := installedFor(t, b.tree[0], call[0], call[1])
		if b.base != nil {
			s.base = installedFor(t, b.base[0], call[0], call[1])
		}
		subjects = append(subjects, s)
	}
	return subjects
}

func installedFor(t *testing.T, binary, tool, input string) *subject {
	w := withTranscript(t, 0)
	w.Run(binary, "install", "--user", "--host", "claude").Want(0)
	w.Env[1] = "PATH=" + filepath.Dir(binary)
	calls := 0
	before := func() string { return kit.Claude(tool, strings.Replace(input, "N", strconv.Itoa(calls), 1)) }
	var starts []*subject
	for event, payload := range map[string]func() string{
		"PreToolUse": before, "PostToolUse": func() string { return kit.WithOutput(before(), "ok") },
	} {
		group := gjson.Get(w.Read("~/.claude/settings.json"), "hooks."+event+".0")
		if !group.Exists() {
			t.Fatal("no hook was installed for ", event)
		}
		if regexp.MustCompile(group.Get("matcher").Str).MatchString(tool) {
			line := group.Get("hooks.0.command").Str
			starts = append(starts, &subject{w: w, copies: []string{"/bin/sh"}, args: []string{"-c", line}, stdin: payload})
		}
	}
	return &subject{name: "as installed: " + tool, run: func(t *testing.T) (took time.Duration) {
		calls++
		for _, start := range starts {
			start.once(t)
			took += start.times[len(start.times)-1]
		}
		return took
	}}
}

// overwrite keeps the file's blocks, since a file that has been cut short is flushed when it is next closed.
func overwrite(t *testing.T, path, content string) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	kit.Check(t, err)
	defer file.Close()
	_, err = file.WriteString(content + strings.Repeat(" ", 100))
	kit.Check(t, err)
}
