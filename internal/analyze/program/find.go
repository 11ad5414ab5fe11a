package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// findTests are the tests that narrow a search to some files. Which files pass is not known, as no folder is
// listed.
const findTests = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -newer -anewer " +
	"-cnewer -newermt -newerat -newerct -mtime -mmin -atime -amin -ctime -cmin -size -empty -user -group -uid -gid " +
	"-perm -links -inum -samefile -xtype -fstype"

// find records what the actions of a find command do, and prints partly unknown names for the files found. A search
// with no test that deletes what it finds is recorded as removing its roots.
func find(c *cmd) {
	args := c.args
	for list.Has("-H -L -P -E -x", list.First(args)) {
		args = args[1:]
	}
	// The roots come first, and the expression starts at the first test, action or bracket.
	n := slices.IndexFunc(args, func(arg string) bool { return strings.IndexAny(arg, "-(!") == 0 })
	if n < 0 {
		n = len(args)
	}
	roots, expression := orDot(args[:n]), args[n:]
	found := c.findResults(roots, expression)
	matchesAll, onlyFolders := !narrows(expression), findsOnlyFolders(expression)
	out := asLines(found...)
	leavesFolders := anyOf("-maxdepth", expression) && anyOf("f", expression)
	// A search that leaves nothing out prints every entry, so that a later "xargs rm -r" empties the roots.
	if matchesAll && !leavesFolders && !anyOf("-prune -not !", expression) {
		out = strings.ReplaceAll(out, "/"+unknown+"\n", "/"+everyEntry+"\n")
	}
	for ; len(expression) > 0; expression = expression[1:] {
		switch action := expression[0]; {
		// -delete removes a folder only if it is empty, so nothing is lost.
		case action == "-delete" && onlyFolders:
			c.write(call.Modify, found...)
		case action == "-delete" && matchesAll && !slices.Contains(args[n:], "d"):
			c.writeAs(call.Write{Op: call.Remove, Tree: true}, roots...)
		case action == "-delete":
			c.remove(false, found...)
		case list.Has("-fprint -fprint0 -fprintf -fls", action):
			c.write(call.Replace, list.First(expression[1:]))
		case list.Has("-exec -execdir -ok -okdir", action):
			end := 1 + len(list.Until(expression[1:], "; +"))
			if command := expression[1:end]; matchesAll && list.First(command) == "rm" {
				c.writeAs(call.Write{Op: call.Remove, Tree: true}, roots...)
			} else {
				c.runForEach(command, "{}", found)
			}
			expression = expression[end-1:]
			out = UnknownLine
			matchesAll = false // the command is a test for the actions after it
		case list.Has("-printf -ls", action):
			out = UnknownLine
		case list.Has(findTests, action) && action != "-empty" && len(expression) > 1:
			// Skip the test's value, which may look like an action.
			expression = expression[1:]
		}
	}
	c.Result = Result{Out: out}
}

// narrows reports whether an expression leaves out some of the ordinary files.
func narrows(expression []string) bool {
	kind := list.At(expression, len(list.Until(expression, "-type"))+1)
	return list.Has("l s p b c", kind) || anyOf(findTests+" -executable -nouser -nogroup", expression)
}

// findResults returns partly unknown names for what a search finds. A search for .git alone is sure to find the
// root's own, so that name is exact.
func (c *cmd) findResults(roots, expression []string) []string {
	test := list.From(expression, len(list.Until(expression, findTests)))
	wantsGit := len(test) > 1 && test[0] == "-name" && test[1] == ".git" && !narrows(test[2:])
	if !wantsGit || anyOf("-o -or -not ! -mindepth f", expression) {
		return withEndings(c.someFilesBelow(roots), expression)
	}
	found := make([]string, len(roots))
	for i, root := range roots {
		found[i] = root + "/.git"
	}
	return found
}

// withEndings appends to each unknown name the endings that a search asks for, such as ".pyc" for -name '*.pyc'.
// The guard tells build output by them.
func withEndings(found, expression []string) (narrowed []string) {
	endings := endingsOf(expression)
	if len(endings) == 0 || len(endings) > 1 && len(endings)*len(found) > MaxRounds {
		return found
	}
	for _, name := range found {
		if !strings.HasSuffix(name, unknown) {
			narrowed = append(narrowed, name)
			continue
		}
		for _, ending := range endings {
			narrowed = append(narrowed, name+ending)
		}
	}
	return narrowed
}

// endingsOf returns the fixed ending of the -name pattern in each alternative of an expression. It returns none if
// any alternative accepts files of every name.
func endingsOf(expression []string) (endings []string) {
	for len(expression) > 0 {
		alternative := list.Until(expression, "-o -or")
		before := list.Until(alternative, "-name")
		pattern := list.At(alternative, len(before)+1)
		if pattern == "" || anyOf("-not ! -exec -execdir -delete", before) || !call.Known(pattern) {
			return nil
		}
		endings = append(endings, pattern[strings.LastIndexAny(pattern, `*?]\`)+1:])
		expression = list.From(expression, len(alternative)+1)
	}
	return endings
}

// findsOnlyFolders reports whether the tests before -delete let nothing but folders through.
func findsOnlyFolders(expression []string) bool {
	tests := list.Until(expression, "-delete")
	before := list.Until(tests, "-type")
	return list.At(tests, len(before)+1) == "d" && !anyOf("-not !", before) && !anyOf("-o -or ,", expression)
}

// runForEach runs a command once for each item, with the item in place of the placeholder.
func (c *cmd) runForEach(template []string, placeholder string, items []string) {
	for _, item := range items[:min(len(items), MaxRounds)] {
		argv := make([]string, len(template))
		for i, arg := range template {
			argv[i] = unknown
			if c.Spend(len(arg) + strings.Count(arg, placeholder)*len(item)) {
				argv[i] = strings.ReplaceAll(arg, placeholder, item)
			}
		}
		c.run(argv...)
	}
}

// fd follows the command after -x or -X for the files found. Without a placeholder, fd appends each file to the
// command.
func fd(c *cmd) {
	search := list.Until(c.args, "-x -X --exec --exec-batch")
	template := list.Until(list.From(c.args, len(search)+1), ";")
	c.reparse(search, &row{values: "-e -t -E -d -S --extension --type --exclude --max-depth --changed-within"})
	found := c.someFilesBelow(orDot(list.From(c.operands, 1)))
	if len(template) == 0 {
		c.Out = asLines(found...)
		return
	}
	if !strings.Contains(strings.Join(template, " "), "{") {
		template = append(slices.Clip(template), "{}")
	}
	c.runForEach(template, "{}", found)
}
