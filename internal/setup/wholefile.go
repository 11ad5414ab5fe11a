package setup

import (
	_ "embed" // for the plugin
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard"
	"loopguard/internal/call"
	"loopguard/internal/host"
)

// signature is in every file that is wholly ours.
const signature = `Installed by loopguard; "loopguard uninstall" removes it.`

//go:embed plugin.js
var pluginSource string

// wholeFile is a file that is ours from its first line to its last.
type wholeFile struct {
	content string
	hooks   func(text string) []entry
}

func (w wholeFile) entries(text string) ([]entry, error) {
	if w.hooks == nil {
		return nil, nil
	}
	return w.hooks(text), nil
}

func (w wholeFile) add(text string, replace bool) (string, error) {
	if text != "" && !strings.Contains(text, signature) && !replace {
		return "", errTaken
	}
	return w.content, nil
}

func (w wholeFile) remove(text, backup string) (string, error) {
	if !strings.Contains(text, signature) {
		return text, nil
	}
	return backup, nil
}

func skillTargets(dir string) []target {
	dir = filepath.Join(dir, call.Skill)
	return []target{
		{filepath.Join(dir, "SKILL.md"), false, wholeFile{content: loopguard.SkillText}},
		{filepath.Join(dir, "scripts", "run_loop.sh"), true, wholeFile{content: loopguard.SkillScript}},
	}
}

func script(event, line string) wholeFile {
	return wholeFile{"#!/bin/sh\n# " + signature + "\n" + line + "\n", func(text string) []entry {
		if use := readLine(text); use.program != "" {
			return []entry{{event: event, command: text, lineUse: use}}
		}
		return nil
	}}
}

func plugin(h *host.Host, binary string) wholeFile {
	const declaration = "const program = "
	content := pluginSource
	if binary != "" {
		content = strings.Replace(content, declaration+`"loopguard"`, declaration+quote(binary), 1)
	}
	return wholeFile{content, func(text string) (entries []entry) {
		_, rest, _ := strings.Cut(text, declaration)
		command := host.ShellQuote(gjson.Parse(rest).Str) + " hook --host " + h.Name
		for _, event := range h.Setup.Events {
			if use := readLine(command); use.program != "" && strings.Contains(text, quote(event.Name)) {
				entries = append(entries, entry{event: event.Name, command: command, lineUse: use})
			}
		}
		return entries
	}}
}
