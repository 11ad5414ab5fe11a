package checks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"
)

var (
	assignment = lazy.Regexp(`^(?:(?:export|override)\s+)*(?:define\s+([\w.-]+)|([\w.-]+)\s*(?:[:?+!]|::)?=)`)
	directive  = lazy.Regexp(`^(?:ifn?(?:eq|def)|else|endif|[-s]?include|(?:un)?export|vpath)\b`)
	inclusion  = lazy.Regexp(`^[-s]?include\s+(.*)`)
	reference  = lazy.Regexp(`\$\$|\$[({](?:call )?([\w.-]+)[)}]?`)
)

// A statement is a rule with its recipe, the setting of a variable, or any other line of a makefile.
type statement struct {
	text     string   // as it is written, without the comments and empty lines around it
	targets  []string // of a rule
	variable string
	value    string // of a variable, or a rule's prerequisites
	recipe   []string
}

func parseMakefile(text string) []statement {
	var all []statement
	isDefining := false
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", "\\\x00"), "\n") {
		written := strings.ReplaceAll(line, "\\\x00", "\\\n") + "\n"
		line = strings.TrimSpace(strings.ReplaceAll(line, "\\\x00", " "))
		switch {
		case line == "" || line[0] == '#':
		case len(all) > 0 && (isDefining || written[0] == '\t'):
			last := &all[len(all)-1]
			last.text += written
			last.recipe = append(last.recipe, line)
			isDefining = isDefining && line != "endef"
		default:
			line, _, _ = strings.Cut(line, "#")
			all = append(all, parseStatement(line, written))
			isDefining = slices.Contains(strings.Fields(line), "define") && all[len(all)-1].variable != ""
		}
	}
	return all
}

func parseStatement(line, written string) statement {
	s := statement{text: written}
	if match := assignment().FindStringSubmatch(line); match != nil {
		s.variable, s.value = match[1]+match[2], line[len(match[0]):]
	} else if targets, rest, isRule := strings.Cut(line, ":"); isRule && !directive().MatchString(line) {
		prerequisites, command, hasCommand := strings.Cut(rest, ";")
		s.targets, s.value = strings.Fields(targets), prerequisites
		if hasCommand {
			s.recipe = []string{command}
		}
	} else {
		s.value = line
	}
	return s
}

// A book is a makefile with those that it includes, as they were at the start.
type book struct {
	*trace
	dir        string
	statements []statement
	goals      map[string]bool   // the targets that verify reaches
	values     map[string]string // of the variables that verify reaches
	// reachesAll is set if a prerequisite is computed, so that any rule may be reached.
	reachesAll bool
}

// make follows the targets that a command asks make for.
func (t *trace) make(args []string, dir string) {
	goals, flags := split(args, "-C", "--directory", "-f", "--file")
	goals = slices.DeleteFunc(goals, wrapper().MatchString) // This drops the number after -j.
	dir = join(dir, flags["-C"]+flags["--directory"])
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	if named := flags["-f"] + flags["--file"]; named != "" {
		names = []string{named}
	}
	file := t.nearest(dir, false, names...)
	if file == "" {
		return
	}
	b := t.makefiles[file]
	if b == nil {
		b = &book{trace: t, dir: dir, goals: map[string]bool{}, values: map[string]string{}}
		b.include(file)
		b.followGeneral()
	}
	if len(goals) == 0 {
		goals = []string{cmp.Or(b.valueOf(".DEFAULT_GOAL"), firstTarget(b.statements))}
	}
	for _, goal := range goals {
		// A goal with no rule is for the worker to write.
		if t.BaselinePassed || len(b.rulesFor(goal)) > 0 {
			b.reach(goal)
		}
	}
}

func (b *book) include(file string) {
	if b.makefiles[file] != nil {
		return
	}
	text, exists := b.first(file)
	if !exists {
		// A compiler writes the files that end in .d, and any other new one would change the rules.
		b.whole[file] = path.Ext(file) != ".d"
		return
	}
	b.makefiles[file] = b
	for _, s := range parseMakefile(text) {
		b.statements = append(b.statements, s)
		if match := inclusion().FindStringSubmatch(s.value); match != nil {
			b.includeAll(match[1])
		}
	}
}

// includeAll includes the files that the rest of an include line names, by name or by pattern.
func (b *book) includeAll(names string) {
	names = strings.NewReplacer("$(wildcard", "", ")", "").Replace(b.expand(names))
	clear(b.values) // A later line may yet add to a variable.
	for name := range strings.FieldsSeq(names) {
		glob := join(b.dir, name)
		b.include(glob)
		for _, c := range b.Changes {
			if matches, _ := path.Match(glob, c.Path); matches {
				b.include(c.Path)
			}
		}
	}
}

// followGeneral follows the statements that bear on every target.
func (b *book) followGeneral() {
	for _, s := range b.statements {
		if isGeneral(s) && !slices.Contains(s.targets, ".PHONY") {
			b.expand(s.value)
			b.run(s.recipe)
		}
	}
}

// reach follows a target's prerequisites and recipe.
func (b *book) reach(target string) {
	if b.goals[target] {
		return
	}
	b.goals[target] = true
	for _, rule := range b.rulesFor(target) {
		if makesFile(target, rule) {
			b.products[join(b.dir, target)] = true
		} else if !b.isPhony(target) {
			b.targets[join(b.dir, target)] = true
		}
		prerequisites := b.expand(rule.value)
		b.reachesAll = b.reachesAll || strings.Contains(prerequisites, "$")
		for prerequisite := range strings.FieldsSeq(prerequisites) {
			if !strings.Contains(prerequisite, "%") {
				b.reach(prerequisite)
			}
		}
		b.run(rule.recipe)
	}
}

func (b *book) run(recipe []string) {
	for _, line := range recipe {
		b.shell(strings.TrimLeft(b.expand(line), "@+- "), place{dir: b.dir})
	}
}

func (b *book) rulesFor(target string) []statement {
	var rules []statement
	for _, s := range b.statements {
		for name := range strings.FieldsSeq(b.expand(strings.Join(s.targets, " "))) {
			if matches, _ := path.Match(strings.Replace(name, "%", "*", 1), target); matches {
				rules = append(rules, s)
			}
		}
	}
	return rules
}

func (b *book) isPhony(target string) bool {
	return slices.ContainsFunc(b.statements, func(s statement) bool {
		return slices.Contains(s.targets, ".PHONY") && slices.Contains(strings.Fields(s.value), target)
	})
}

// makesFile reports whether a rule looks as if it writes its target, so that a new file of that name is its product.
func makesFile(target string, rule statement) bool {
	recipe := strings.Join(rule.recipe, "\n")
	return path.Ext(target) != "" || strings.Contains(recipe, "$@") || strings.Contains(recipe, "-o "+target)
}

// firstTarget returns the target that make builds when it is given none.
func firstTarget(statements []statement) string {
	for _, s := range statements {
		if len(s.targets) > 0 && !isGeneral(s) {
			return s.targets[0]
		}
	}
	return ""
}

// expand replaces the variables in a text. It leaves functions and substitutions as they are.
func (b *book) expand(text string) string {
	room := maxScript // Variables that each use the next one twice would otherwise fill the memory.
	return reference().ReplaceAllStringFunc(text, func(written string) string {
		if written == "$$" {
			return "$"
		}
		value := b.valueOf(reference().FindStringSubmatch(written)[1])
		if room -= len(value); room < 0 || !strings.ContainsAny(written, ")}") {
			return written
		}
		return value
	})
}

// valueOf returns all that a variable is ever set to, and notes that verify reaches the variable.
func (b *book) valueOf(variable string) string {
	if variable == "MAKE" {
		return "make"
	}
	if value, isKnown := b.values[variable]; isKnown {
		return value
	}
	b.values[variable] = "" // This ends a variable that refers to itself.
	var values []string
	for _, s := range b.statements {
		if s.variable == variable {
			values = append(values, strings.Join(append([]string{s.value}, s.recipe...), "\n"))
		}
	}
	b.values[variable] = strings.TrimSpace(b.expand(strings.Join(values, " ")))
	return b.values[variable]
}
