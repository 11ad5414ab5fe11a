package install

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host"
	"loopguard/internal/sys/text"
	"loopguard/skills"
)

// signature is in every file that install writes whole. A file without it is someone else's.
const signature = `Installed by loopguard; "loopguard uninstall" removes it.`

// wholeFile is the editor of a file that is all loopguard's, such as a skill or a plugin.
type wholeFile struct {
	content string
	hooks   func(text string) []entry
}

func (w wholeFile) entries(text string) ([]entry, error) {
	if w.hooks == nil {
		return nil, nil
	}
	return slices.DeleteFunc(w.hooks(text), func(e entry) bool { return e.program == "" }), nil
}

// add replaces the file if it is empty or has the signature. Any other text is someone else's.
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

// skillTargets lists the skill's files below a folder of skills, with SKILL.md first.
func skillTargets(dir string) []target {
	dir = filepath.Join(dir, call.Skill)
	return []target{
		{path: filepath.Join(dir, "SKILL.md"), editor: wholeFile{content: skills.Text}},
		{path: filepath.Join(dir, "scripts", "run_loop.sh"), executable: true,
			editor: wholeFile{content: skills.Script}},
	}
}

// pluginFile returns the editor of a host's JavaScript plugin. A plugin has no hook lines, so each event that its
// source names is presented as an entry, with the line that would do the same.
func pluginFile(h *host.Host, binary string) wholeFile {
	hooks := func(source string) (entries []entry) {
		if _, rest, _ := strings.Cut(source, host.PluginProgram); strings.HasPrefix(rest, "'") {
			source = strings.ReplaceAll(source, "'", `"`) // A formatter has changed the quotes.
		}
		_, rest, _ := strings.Cut(source, host.PluginProgram)
		line := host.ShellQuote(gjson.Parse(rest).Str) + hookArgs(h)
		if strings.Contains(source, "usualFolders") {
			line = host.SearchUsualFolders + line
		}
		for _, event := range h.Setup.Events {
			if strings.Contains(source, text.Quote(event.Name)) {
				e := newEntry(host.Hook{Event: event.Name, Command: line})
				e.program = gjson.Parse(rest).Str
				entries = append(entries, e)
			}
		}
		return entries
	}
	return wholeFile{h.Plugin(cmp.Or(binary, "loopguard"), strings.Fields(hookArgs(h))), hooks}
}

// withoutProgram returns a plugin without the path of the binary, which differs from one machine to the next.
func withoutProgram(source string) string {
	before, rest, _ := strings.Cut(source, host.PluginProgram)
	_, after, _ := strings.Cut(rest, "\n")
	return before + after
}
