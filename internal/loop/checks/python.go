package checks

import (
	"reflect"
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"

	"github.com/pelletier/go-toml/v2"
)

var sectionHead = lazy.Regexp(`^\[(?:tool:)?([\w-]+)`)

// isPythonTool reports whether a tool's section of a manifest bears on verify.
func (t *trace) isPythonTool(tool string) bool {
	onlyIfRun := []string{"mypy", "ruff", "flake8", "pylint", "pyright", "tox", "poe", "hatch"}
	return tool == "pytest" || tool == "coverage" || slices.Contains(onlyIfRun, tool) && t.programs[tool]
}

// A table is a TOML table whose values are only compared and copied, whatever they are.
type table = map[string]any

// mergePyproject puts back the runner's tables under [tool], and keeps the rest of a pyproject.toml. Comments are lost,
// which does no harm in a file that lasts for one verify.
func (t *trace) mergePyproject(before, now string) (string, bool) {
	first, present := table{}, table{}
	if toml.Unmarshal([]byte(before), &first) != nil {
		return "", false // No runner could read it, so no setting has been changed.
	}
	if toml.Unmarshal([]byte(now), &present) != nil {
		return "", true
	}
	firstTools, _ := first["tool"].(table)
	tools, _ := present["tool"].(table)
	merged, differs := restore(firstTools, tools, t.isPythonTool, reflect.DeepEqual)
	present["tool"] = merged
	text, _ := toml.Marshal(present) // Without a text, the file goes back whole.
	return string(text), differs
}

// mergeINI puts back the runner's sections, and keeps the rest of a setup.cfg or a tox.ini.
func (t *trace) mergeINI(before, now string) (string, bool) {
	firstSettings, _ := t.splitINI(before)
	settings, rest := t.splitINI(now)
	if slices.Equal(strings.Fields(firstSettings), strings.Fields(settings)) {
		return "", false
	}
	return rest + firstSettings, true
}

// splitINI parts the runner's sections from the others.
func (t *trace) splitINI(text string) (settings, rest string) {
	var ofRunner, ofOthers strings.Builder
	section := &ofOthers
	for line := range strings.Lines(text) {
		if head := sectionHead().FindStringSubmatch(line); head != nil {
			section = &ofOthers
			if t.isPythonTool(head[1]) {
				section = &ofRunner
			}
		}
		section.WriteString(strings.TrimSuffix(line, "\n") + "\n")
	}
	return ofRunner.String(), ofOthers.String()
}
