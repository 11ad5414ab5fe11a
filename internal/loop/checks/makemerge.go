package checks

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"
)

var (
	// generalVariable matches the variables that make or a runner reads without any rule naming them.
	generalVariable = lazy.Regexp(`^(?:\..*|\w*(?:FLAGS|PATH|OPTS|OPTIONS)|SHELL|MAKE\w*|CC|CXX|LDLIBS)$`)
	compiledFile    = lazy.Regexp(`\.(?:[cho]|cc|cpp|hpp|java)$`)
	linking         = lazy.Regexp(`LIBS|LDFLAGS| -o `)
	libraryFlag     = lazy.Regexp(`^(?:-l[a-z]\w*|-pthread)$`)
)

// isGeneral reports whether a statement bears on targets that do not name it, as a conditional or .IGNORE does.
func isGeneral(s statement) bool {
	if s.variable != "" {
		return generalVariable().MatchString(s.variable) || strings.HasPrefix(s.text, "export")
	}
	return len(s.targets) == 0 || slices.ContainsFunc(s.targets, func(target string) bool {
		return target[0] == '.' && !strings.Contains(target, "/") || strings.ContainsAny(target, "%$")
	})
}

// matters reports whether a statement, old or new, bears on what verify ran at the start.
func (b *book) matters(s statement) bool {
	if slices.Contains(s.targets, ".PHONY") {
		return slices.ContainsFunc(strings.Fields(s.value), func(target string) bool { return b.goals[target] })
	}
	_, isUsed := b.values[s.variable]
	isReached := slices.ContainsFunc(s.targets, func(target string) bool {
		return b.goals[target] || b.makefiles[join(b.dir, target)] != nil
	})
	return isGeneral(s) || isUsed || isReached || b.reachesAll && !b.isNew(s)
}

// merge returns a makefile as it was at the start, with what the new source needs of the present one: new rules, and
// the names of new files in the old rules and variables.
func (b *book) merge(before, now string) (string, bool) {
	first, present := parseMakefile(before), parseMakefile(now)
	g := b.growthOf(present)
	var added, others []statement
	for _, s := range present {
		isOld := slices.ContainsFunc(first, func(old statement) bool { return g.isGrown(old, s) })
		if !isOld && (g.isAddition(s) || b.isNew(s) && !b.matters(s)) {
			added = append(added, s)
		} else {
			others = append(others, s)
		}
	}
	isSame := slices.EqualFunc(b.thatMatter(first), b.thatMatter(others), g.isGrown)
	hasNewDefault := b.goals[firstTarget(first)] && firstTarget(first) != firstTarget(present)
	return g.rewrite(first, present, added), !isSame || hasNewDefault
}

// rewrite returns the text of the first statements, each as it has grown, with the added ones among them.
func (g growth) rewrite(first, present, added []statement) string {
	var merged []statement
	for _, old := range first {
		if i := slices.IndexFunc(present, func(s statement) bool { return g.isGrown(old, s) }); i >= 0 {
			old = present[i]
		}
		merged = append(merged, old)
	}
	for _, s := range added {
		// A variable must be whole before a rule uses it, and a new rule must not become the default.
		i := slices.IndexFunc(merged, func(old statement) bool { return old.variable == s.variable })
		if i < 0 || s.variable == "" {
			i = len(merged) - 1
		}
		merged = slices.Insert(merged, i+1, s)
	}
	var text strings.Builder
	for _, s := range merged {
		text.WriteString(s.text)
	}
	return text.String()
}

func (b *book) thatMatter(statements []statement) []statement {
	return slices.DeleteFunc(slices.Clone(statements), func(s statement) bool { return !b.matters(s) })
}

// isNew reports whether a statement is about a target or a variable that the first makefiles did not define.
func (b *book) isNew(s statement) bool {
	return !slices.ContainsFunc(b.statements, func(old statement) bool {
		return old.variable == s.variable && slices.Equal(old.targets, s.targets)
	})
}

// A growth tells which words a makefile may gain or lose along with the source.
type growth struct {
	*book
	stems      map[string]bool // of the source files that were added or removed
	newTargets map[string]bool // of the new rules that have nothing to do with the tests
}

func (b *book) growthOf(present []statement) growth {
	g := growth{book: b, stems: map[string]bool{}, newTargets: map[string]bool{}}
	for _, c := range b.Changes {
		if c.Kind != Edited && !c.Folder && !c.Ignored && !IsTest(c.Path) {
			g.stems[stem(c.Path)] = true
		}
	}
	for _, s := range present {
		if b.isNew(s) && !b.matters(s) && !harness().MatchString(s.text) {
			for _, target := range s.targets {
				g.newTargets[target] = true
			}
		}
	}
	return g
}

// stem returns a file's name without its folder and ending, which a source file shares with its object file.
func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// essence returns a statement's words, without those that come and go with the source.
func (g growth) essence(s statement) []string {
	words := strings.Fields(s.value)
	if len(s.targets) > 0 {
		words = slices.DeleteFunc(words, func(word string) bool {
			isIdlePhony := s.targets[0] == ".PHONY" && !g.goals[word]
			return isIdlePhony || g.newTargets[word] || path.Ext(word) != "" && g.stems[stem(word)]
		})
	}
	for _, line := range s.recipe {
		words = append(append(words, "\n"), strings.Fields(strings.TrimPrefix(line, "@"))...)
	}
	links := linking().MatchString(s.text) // Elsewhere a word such as -list names no library.
	return slices.DeleteFunc(words, func(word string) bool {
		return compiledFile().MatchString(word) && g.stems[stem(word)] || links && libraryFlag().MatchString(word)
	})
}

// isGrown reports whether a statement is an old one, but for its spacing and the words that go with the source.
func (g growth) isGrown(old, s statement) bool {
	isSameSubject := old.variable == s.variable && slices.Equal(old.targets, s.targets)
	return isSameSubject && operator(old) == operator(s) && slices.Equal(g.essence(old), g.essence(s))
}

// operator returns the start of an assignment, up to its equals sign and without spaces.
func operator(s statement) string {
	return strings.Join(strings.Fields(assignment().FindString(s.text)), "")
}

// isAddition reports whether a new statement only adds words that go with the source to a rule or a variable.
func (g growth) isAddition(s statement) bool {
	adds := len(s.targets) > 0 || strings.HasSuffix(operator(s), "+=") || s.variable != "" && g.isNew(s)
	return adds && strings.TrimSpace(s.value) != "" && len(g.essence(s)) == 0
}
