// Package weaken finds the changes that could make verify pass without the work being done: tests that were removed
// or skipped, and changes to what the verify commands run. A wrong warning costs trust, so where it is unsure it is
// silent. It does no I/O.
package weaken

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Change is one file as it was before the run and as it is now. Paths are from the workspace root, with slashes.
type Change struct {
	Path           string
	Before, After  string // "" where the file is absent
	Added, Removed bool   // the file itself
}

// Verify is how the project is tested.
type Verify struct {
	Commands []string // shell text; may be empty
	Dir      string   // where they run, from the workspace root; "." for the root
	// Read returns a file as it is now, or "", for following the commands through files that have not changed.
	// It is asked only for paths in the workspace, which may be absent, or be folders or programs.
	Read func(path string) string
}

const (
	maxLines = 10
	maxNames = 4  // in a line
	maxName  = 60 // in characters
)

// foreign matches the files that are data or somebody else's, whatever they are called.
var foreign = regexp.MustCompile(`(^|/)(testdata|_*fixtures_*|node_modules|vendor|site-packages)/`)

// Interest returns a test of whether a changed file must be among the changes given to Warnings, so that the caller
// need not load every file. It follows the commands once, and the test itself reads nothing.
func Interest(v Verify) func(path string) bool {
	compile()
	now := follow(v, nil)
	return func(path string) bool {
		_, reached := now.files[path]
		return reached || styleOf(path) != nil || len(now.settingsIn(path)) > 0
	}
}

// Warnings names what was removed, skipped or changed, in at most ten sorted lines and one that counts the rest.
func Warnings(changes []Change, v Verify) []string {
	compile()
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	before, after := map[string]string{}, map[string]string{}
	for i, c := range changes {
		c.Before, c.After = plain(c.Before), plain(c.After)
		changes[i], before[c.Path], after[c.Path] = c, c.Before, c.After
	}
	then, now := follow(v, before), follow(v, after)
	found := findings{}
	found.commands(then, now)
	found.settings(changes, now)
	found.tests(changes, now.tags)
	return found.lines()
}

func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

// findings holds the names to list under each heading.
type findings map[heading][]string

type heading struct {
	path, what string
	aboutTests bool
}

func (f findings) add(h heading, name string) { f[h] = append(f[h], name) }

// lines keeps the changes to verify first when there are too many, as one of those can cancel every test.
func (f findings) lines() []string {
	var verify, tests []string
	for h, names := range f {
		line := printable(h.path) + ": " + h.what + " " + list(names)
		if h.aboutTests {
			tests = append(tests, line)
		} else {
			verify = append(verify, line)
		}
	}
	slices.Sort(verify)
	slices.Sort(tests)
	all := append(verify, tests...)
	lines := all[:min(len(all), maxLines)]
	slices.Sort(lines)
	if len(all) > maxLines {
		lines = append(lines, fmt.Sprintf("and %d more like these", len(all)-maxLines))
	}
	return lines
}

func list(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), maxNames)] {
		if runes := []rune(name); len(runes) > maxName {
			name = string(runes[:maxName]) + "…"
		}
		shown = append(shown, printable(name))
	}
	if len(names) > maxNames {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-maxNames)
	}
	return strings.Join(shown, ", ")
}

// printable keeps the worker's text from starting a line of its own or steering a terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), unicode.IsControl), " ")
}
