package shell

import (
	"slices"
	"strings"

	"loopguard/internal/call"
)

// findTests narrow a search to files whose names or ages are not known here.
const findTests = "-name -iname -path -ipath -wholename -regex -iregex -lname -newer -newermt -mtime -mmin -atime -amin -ctime -cmin -size -empty -user -group -perm -links -inum -xtype " +
	"-uid -gid -samefile -anewer -cnewer -newerat -newerct -ilname -iwholename -fstype"

func find(c *cmd) {
	args := c.args
	for inList("-H -L -P -E -x", first(args)) {
		args = args[1:]
	}
	n := slices.IndexFunc(args, func(arg string) bool { return strings.IndexAny(arg, "-(!") == 0 })
	if n < 0 {
		n = len(args)
	}
	roots, expression := orHere(args[:n]), args[n:]
	found, takesAll := findsIn(roots, expression), !narrows(expression)
	out := printed(found...)
	for ; len(expression) > 0; expression = expression[1:] {
		switch action := expression[0]; {
		case action == "-delete" && takesAll && !slices.Contains(args[n:], "d"): // only empty folders can be deleted
			c.writeAll(roots, call.Write{Removes: true, Tree: true})
		case action == "-delete":
			c.writeAll(found, call.Write{Entry: true, Removes: true})
		case inList("-fprint -fprint0 -fprintf -fls", action):
			c.write(call.Write{Path: first(expression[1:])})
		case inList("-exec -execdir -ok -okdir", action):
			end := 1 + len(until(expression[1:], "; +"))
			if command := expression[1:end]; takesAll && first(command) == "rm" {
				c.writeAll(roots, call.Write{Removes: true, Tree: true})
			} else {
				c.runForEach(command, "{}", found)
			}
			// The command is a test for the actions after it.
			expression, out, takesAll = expression[end-1:], unknownLine, false
		case inList("-printf -ls", action):
			out = unknownLine
		case inList(findTests, action) && action != "-empty" && len(expression) > 1:
			expression = expression[1:] // its value is data
		}
	}
	c.result = result{out: out}
}

// narrows reports whether an expression leaves out some of the ordinary files.
func narrows(expression []string) bool {
	kind := first(from(expression, len(until(expression, "-type"))+1))
	return inList("l s p b c", kind) ||
		slices.ContainsFunc(expression, func(arg string) bool { return inList(findTests, arg) || inList("-executable -nouser -nogroup", arg) })
}

// findsIn stands for what a search finds. A search for .git alone is sure to find the root's own.
func findsIn(roots, expression []string) []string {
	test := from(expression, len(until(expression, findTests)))
	wantsGit := len(test) > 1 && test[0] == "-name" && test[1] == ".git" && !narrows(test[2:])
	if !wantsGit || len(until(expression, "-o -or -not ! -mindepth f")) < len(expression) {
		return below(roots)
	}
	found := make([]string, len(roots))
	for i, root := range roots {
		found[i] = root + "/.git"
	}
	return found
}

// until is the arguments before the first of the listed words.
func until(args []string, ends string) []string {
	if i := slices.IndexFunc(args, func(arg string) bool { return inList(ends, arg) }); i >= 0 {
		return args[:i]
	}
	return args
}

// runForEach runs a command once for each item, with the item in place of the placeholder.
func (c *cmd) runForEach(template []string, placeholder string, items []string) {
	for _, item := range items[:min(len(items), maxRounds)] {
		argv := make([]string, len(template))
		for i, arg := range template {
			argv[i] = unknown
			if c.a.spend(len(arg) + strings.Count(arg, placeholder)*len(item)) {
				argv[i] = strings.ReplaceAll(arg, placeholder, item)
			}
		}
		c.run(argv...)
	}
}

func fd(c *cmd) {
	search := until(c.args, "-x -X --exec --exec-batch")
	template := until(from(c.args, len(search)+1), ";")
	c.args, c.operands, c.row = search, nil, &row{values: "-e -t -E -d -S --extension --type --exclude --max-depth --changed-within"}
	c.parse()
	found := below(orHere(from(c.operands, 1)))
	if len(template) == 0 {
		c.out = printed(found...)
		return
	}
	if !strings.Contains(strings.Join(template, " "), "{") {
		template = append(slices.Clip(template), "{}")
	}
	c.runForEach(template, "{}", found)
}
