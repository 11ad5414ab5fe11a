package program

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// This file knows what is no loss when it is destroyed: what the same call made, and what is named as a test's.

// kind is a sort of thing that one command makes by name, and another destroys.
type kind string

const (
	aDatabase  kind = "database"
	aSchema    kind = "schema"
	aTable     kind = "table"
	aVolume    kind = "volume"
	aNamespace kind = "namespace"
	aRelease   kind = "release"
	aBucket    kind = "bucket"
)

// thing is one of them. The same name on another server is another thing.
type thing struct {
	kind   kind
	name   string
	server string
	remote bool
}

func (c *cmd) thing(k kind, name string) thing {
	server := c.all("-h -H --host --context --kube-context --profile --project")
	if k == aRelease {
		server = append(server, c.Value("-n --namespace"))
	}
	return thing{k, strings.ToLower(name), strings.Join(server, " "), c.Remote}
}

// made notes a new thing. Two names of which nothing is known need not be the same.
func (c *cmd) made(k kind, name string) {
	if name != "" && !strings.HasPrefix(name, unknown) {
		c.things[c.thing(k, name)] = true
	}
}

func (c *cmd) madeFolder(name string) {
	if dir := c.Path(name); paths.IsAbs(dir) && !c.Remote {
		c.folders[paths.Clean(dir)] = true
	}
}

// isFolder counts those that earlier commands made.
func (c *cmd) isFolder(name string) bool {
	dir := c.Path(name)
	return len(c.folders) > 0 && c.folders[paths.Clean(dir)] || c.Disk.IsDir(dir)
}

// isInNewFolder reports whether the command runs in or below a folder that an earlier one made.
func (c *cmd) isInNewFolder() bool {
	for dir := c.Dir; dir != path.Dir(dir); dir = path.Dir(dir) {
		if c.folders[dir] {
			return true
		}
	}
	return false
}

// isDisposable trusts a name only for local stores of data: a namespace or a bucket called test is often a team's.
func (c *cmd) isDisposable(k kind, name string) bool {
	goesByName := k == aDatabase || k == aVolume
	return c.things[c.thing(k, name)] || goesByName && c.isForTests(name)
}

func (c *cmd) areDisposable(k kind, names []string) bool {
	matters := func(name string) bool { return !c.isDisposable(k, name) }
	return k != "" && len(names) > 0 && !slices.ContainsFunc(names, matters)
}

func (a *Analysis) isForTests(name string) bool { return isTestName(name) || a.originOf(name).forTests }

// isTestName goes by whole words, so that latest and contest are none.
func isTestName(name string) bool {
	words := wordsOf(strings.ReplaceAll(name, "e2e", "test"))
	saysTest := anyOf("test tests testing testdb unittest pytest scratch tmp", words)
	return saysTest && !anyOf("prod production live", words)
}

// wordsOf splits a name such as lint:fix or shop_test2 at all that is no letter.
func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// Unset stands for the value of a variable that is not seen to be set. Its name may still say something of it.
func (a *Analysis) Unset(name string) string {
	switch {
	case name == "SHELL":
		return call.Unknown + "/sh"
	case isTestName(name) && anyOf("db database dsn postgres pg mysql mongo mongodb", wordsOf(name)):
		return a.tag(origin{forTests: true})
	}
	return call.Unknown
}
