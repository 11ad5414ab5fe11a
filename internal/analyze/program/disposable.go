package program

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// This file decides what can be destroyed without loss: resources that the same call created, and those that are
// named for tests.

// kind is a sort of resource that one command creates by name, and another destroys.
type kind string

const (
	kindDatabase  kind = "database"
	kindSchema    kind = "schema"
	kindTable     kind = "table"
	kindVolume    kind = "volume"
	kindNamespace kind = "namespace"
	kindRelease   kind = "release"
	kindBucket    kind = "bucket"
)

// resource identifies one database, volume or the like. The same name on another server is another resource.
type resource struct {
	kind   kind
	name   string
	server string
	remote bool
}

// resource returns the resource that name means to this command, whose options say which server it talks to.
func (c *cmd) resource(k kind, name string) resource {
	server := c.All("-h -H --host --context --kube-context --profile --project")
	if k == kindRelease {
		server = append(server, c.Value("-n --namespace"))
	}
	return resource{k, strings.ToLower(name), strings.Join(server, " "), c.Remote}
}

// noteCreated records that the call creates a resource. An unknown name is not recorded, since two unknown names
// need not be the same.
func (c *cmd) noteCreated(k kind, name string) {
	if name != "" && !strings.HasPrefix(name, unknown) {
		c.created[c.resource(k, name)] = true
	}
}

// noteNewFolder records that the call creates a folder on this machine.
func (c *cmd) noteNewFolder(name string) {
	if dir := c.Path(name); paths.IsAbs(dir) && !c.Remote {
		c.newFolders[paths.Clean(dir)] = true
	}
}

// isFolder reports whether name is a folder on disk, or one that an earlier command creates.
func (c *cmd) isFolder(name string) bool {
	dir := c.Path(name)
	return len(c.newFolders) > 0 && c.newFolders[paths.Clean(dir)] || c.Disk.IsDir(dir)
}

// isInNewFolder reports whether the command runs in or below a folder that an earlier one made.
func (c *cmd) isInNewFolder() bool {
	for dir := c.Dir; dir != path.Dir(dir); dir = path.Dir(dir) {
		if c.newFolders[dir] {
			return true
		}
	}
	return false
}

// isDisposable reports whether this call created a resource, or its name says that it is for tests. The name counts
// only for databases and volumes: a namespace or a bucket called test is often a whole team's.
func (c *cmd) isDisposable(k kind, name string) bool {
	goesByName := k == kindDatabase || k == kindVolume
	return c.created[c.resource(k, name)] || goesByName && c.isForTests(name)
}

// areDisposable reports whether there are names, and each is that of a disposable resource.
func (c *cmd) areDisposable(k kind, names []string) bool {
	matters := func(name string) bool { return !c.isDisposable(k, name) }
	return k != "" && len(names) > 0 && !slices.ContainsFunc(names, matters)
}

// isForTests reports whether a name is a test's, or comes from a variable such as TEST_DATABASE_URL.
func (a *Analysis) isForTests(name string) bool { return isTestName(name) || a.originOf(name).forTests }

// isTestName reports whether a name says that it is for tests. It compares whole words, so "latest" and "contest"
// do not count.
func isTestName(name string) bool {
	words := wordsOf(strings.ReplaceAll(name, "e2e", "test"))
	saysTest := anyOf("test tests testing testdb unittest pytest scratch tmp", words)
	return saysTest && !anyOf("prod production live", words)
}

// wordsOf returns the runs of letters in a name such as lint:fix or shop_test2, in lower case.
func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// Unset returns the unknown value of a variable that is not known to be set. The name may still tell something:
// $SHELL is a shell, and $TEST_DATABASE_URL is a test's database.
func (a *Analysis) Unset(name string) string {
	switch {
	case name == "SHELL":
		return call.Unknown + "/sh"
	case isTestName(name) && anyOf("db database dsn postgres pg mysql mongo mongodb", wordsOf(name)):
		return a.tag(origin{forTests: true})
	}
	return call.Unknown
}
