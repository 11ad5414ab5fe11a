package stake

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/call"
)

// search is what a call's own search, such as a find, says of the files that it may list. A call is held only for a
// file that it can reach, so what the search passes over must not count.
type search struct {
	isDeep bool
	// maxDepth is how many folders down it looks, or 0 for any number.
	maxDepth int
	// excluded has the patterns of the paths that it leaves out, one to a line.
	excluded     string
	skipsIgnored bool
	// isUnpredictable means that it picks files by something that a large or ignored one is unlikely to meet.
	isUnpredictable bool
}

// searchOf reads the commands of a call. With more than one search, there is no telling which lists the targets.
func searchOf(e *call.Effects) (found search) {
	for _, command := range e.Commands {
		s := readSearch(command.Words)
		if s.isDeep && found.isDeep && s != found {
			return search{isDeep: true}
		}
		if s.isDeep {
			found = s
		}
	}
	return found
}

func readSearch(words []string) search {
	has := func(options ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(options, word) })
	}
	switch words[0] {
	case "find", "gfind":
		return readFind(words)
	case "grep":
		isRecursive := slices.ContainsFunc(words, func(word string) bool {
			return word == "--recursive" || !strings.HasPrefix(word, "--") && word != "" && word[0] == '-' &&
				strings.ContainsAny(word, "rR")
		})
		return search{isDeep: isRecursive}
	case "Get-ChildItem":
		return search{isDeep: true}
	case "rg", "ag", "fd", "fdfind":
		return search{isDeep: true, skipsIgnored: !has("-u", "-uu", "-uuu", "-I", "-HI", "--no-ignore")}
	case "git":
		listsIgnored := has("-i", "--ignored") || has("-o", "--others") && !has("--exclude-standard")
		return search{
			isDeep: has("ls-files", "grep", "diff", "status"), skipsIgnored: !listsIgnored,
			isUnpredictable: !has("-o", "--others", "status"), // It lists only what git tracks.
		}
	}
	return search{}
}

func readFind(words []string) search {
	s := search{isDeep: true}
	for i, word := range words {
		value := strings.Join(words[i+1:min(i+2, len(words))], "")
		isNegated := i > 0 && (words[i-1] == "!" || words[i-1] == "-not")
		switch {
		case word == "-maxdepth":
			s.maxDepth, _ = strconv.Atoi(value) // A depth that is not known bounds nothing.
		case word == "-path" && isNegated:
			s.excluded += value + "\n"
		case isNegated:
		case word == "-empty", word == "-regex", word == "-iregex", word == "-xtype", word == "-type" && value == "l":
			s.isUnpredictable = true
		}
	}
	// After an -o, what one branch leaves out another may list.
	if slices.Contains(words, "-o") || slices.Contains(words, "-or") {
		return search{isDeep: true, maxDepth: s.maxDepth}
	}
	return s
}

// mayList reports whether the search may list a path, which is given by its names from the searched folder.
func (s search) mayList(names []string) bool {
	if s.maxDepth > 0 && len(names) > s.maxDepth {
		return false
	}
	// To find, a star matches slashes too, so they are replaced by a character that no path has.
	flat := strings.NewReplacer("/", "\x00")
	listed := flat.Replace("./" + strings.Join(names, "/"))
	for pattern := range strings.Lines(s.excluded) {
		if isMatch, _ := path.Match(flat.Replace(strings.TrimSuffix(pattern, "\n")), listed); isMatch {
			return false
		}
	}
	return true
}
