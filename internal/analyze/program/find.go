package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// findTests narrow a search to files whose names or ages are not known here.
const findTests = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -newer -anewer " +
	"-cnewer -newermt -newerat -newerct -mtime -mmin -atime -amin -ctime -cmin -size -empty -user -group -uid -gid " +
	"-perm -links -inum -samefile -xtype -fstype"

func find(c *cmd) {
	args := c.args
	for list.Has("-H -L -P -E -x", list.First(args)) {
		args = args[1:]
	}
	n := slices.IndexFunc(args, func(arg string) bool { return strings.IndexAny(arg, "-(!") == 0 })
	if n < 0 {
		n = len(args)
	}
	roots, expression := orHere(args[:n]), args[n:]
	found := c.findsIn(roots, expression)
	takesAll, onlyFolders := !narrows(expression), findsOnlyFolders(expression)
	out := printed(found...)
	leavesFolders := anyOf("-maxdepth", expression) && anyOf("f", expression)
	if takesAll && !leavesFolders && !anyOf("-prune -not !", expression) {
		out = strings.ReplaceAll(out, "/"+unknown+"\n", "/"+everything+"\n")
	}
	for ; len(expression) > 0; expression = expression[1:] {
		switch action := expression[0]; {
		case action == "-delete" && onlyFolders: // only empty ones can be deleted, so nothing is lost
			c.write(call.Modify, found...)
		case action == "-delete" && takesAll && !slices.Contains(args[n:], "d"):
			c.writeLike(call.Write{Op: call.Remove, Tree: true}, roots...)
		case action == "-delete":
			c.remove(false, found...)
		case list.Has("-fprint -fprint0 -fprintf -fls", action):
			c.write(call.Replace, list.First(expression[1:]))
		case list.Has("-exec -execdir -ok -okdir", action):
			end := 1 + len(list.Until(expression[1:], "; +"))
			if command := expression[1:end]; takesAll && list.First(command) == "rm" {
				c.writeLike(call.Write{Op: call.Remove, Tree: true}, roots...)
			} else {
				c.runForEach(command, "{}", found)
			}
			expression = expression[end-1:]
			out = UnknownLine
			takesAll = false // the command is a test for the actions after it
		case list.Has("-printf -ls", action):
			out = UnknownLine
		case list.Has(findTests, action) && action != "-empty" && len(expression) > 1:
			expression = expression[1:] // its value is data
		}
	}
	c.Result = Result{Out: out}
}

// narrows reports whether an expression leaves out some of the ordinary files.
func narrows(expression []string) bool {
	kind := list.At(expression, len(list.Until(expression, "-type"))+1)
	return list.Has("l s p b c", kind) || anyOf(findTests+" -executable -nouser -nogroup", expression)
}

// findsIn stands for what a search finds. A search for .git alone is sure to find the root's own.
func (c *cmd) findsIn(roots, expression []string) []string {
	test := list.From(expression, len(list.Until(expression, findTests)))
	wantsGit := len(test) > 1 && test[0] == "-name" && test[1] == ".git" && !narrows(test[2:])
	if !wantsGit || anyOf("-o -or -not ! -mindepth f", expression) {
		return endingAs(c.below(roots), expression)
	}
	found := make([]string, len(roots))
	for i, root := range roots {
		found[i] = root + "/.git"
	}
	return found
}

// endingAs gives each name the endings that a search asks for, such as ".pyc" for -name '*.pyc'.
func endingAs(found, expression []string) (narrowed []string) {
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

// endingsOf has one for each alternative, or none at all if any alternative takes files of every name.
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

func fd(c *cmd) {
	search := list.Until(c.args, "-x -X --exec --exec-batch")
	template := list.Until(list.From(c.args, len(search)+1), ";")
	c.reparse(search, &row{values: "-e -t -E -d -S --extension --type --exclude --max-depth --changed-within"})
	found := c.below(orHere(list.From(c.operands, 1)))
	if len(template) == 0 {
		c.Out = printed(found...)
		return
	}
	if !strings.Contains(strings.Join(template, " "), "{") {
		template = append(slices.Clip(template), "{}")
	}
	c.runForEach(template, "{}", found)
}
