package agent

import (
	"path/filepath"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// copyLabel starts the comment that stands above each rule for a copy of the user's settings, and names the copy.
const copyLabel = "# A copy of the user's "

// excludeFile is a checkout's .git/info/exclude. It hides the copies that PrepareCheckout makes, and is also the record
// of them for the next task.
type excludeFile struct {
	path   string
	others string // all the lines that are not about a copy
	copies []string
}

func readExcludes(root string) (excludeFile, error) {
	const longest = 16 << 20
	file := excludeFile{path: filepath.Join(workspace.GitDir(root), "info", "exclude")}
	data, err := store.ReadFile(file.path, longest)
	if err != nil && !store.Missing(err) {
		return file, err
	}
	var others strings.Builder
	var ruleOfCopy string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSuffix(line, "\n")
		if name, isLabel := strings.CutPrefix(line, copyLabel); isLabel {
			file.copies = append(file.copies, name)
			ruleOfCopy = ignoreRule(name)
		} else if line == "" || line != ruleOfCopy {
			others.WriteString(line + "\n")
		}
	}
	file.others = others.String()
	return file, nil
}

// write puts the rules for the copies last, where they outrank the others.
func (f excludeFile) write() error {
	text := f.others
	for _, name := range f.copies {
		text += copyLabel + name + "\n" + ignoreRule(name) + "\n"
	}
	return store.WriteFile(f.path, []byte(text), 0o644)
}

// ignoreRule returns the line with which git ignores the file of exactly this name, and no other.
func ignoreRule(name string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `).Replace(name)
}
