package program

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"loopguard/internal/analyze/list"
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

// noteCreated records that the command creates a resource. An unknown name is not recorded, since two unknown names
// need not be the same.
func (c *cmd) noteCreated(k kind, name string) {
	if name == "" || strings.HasPrefix(name, unknown) {
		return
	}
	c.attempted[c.resource(k, name)] = true
	// These succeed on what exists already, so their success says nothing. So does a volume's, which has no row.
	mayBeOld := k == kindBucket || c.name == "az" || c.Has("--replace --if-not-exists --or-update")
	if !mayBeOld {
		c.created = append(c.created, c.resource(k, name))
	}
}

// Creations returns a mark for DoubtCreations.
func (a *Analysis) Creations() int { return len(a.created) }

// DoubtCreations forgets what has been created since the mark. A shell calls it when it goes on whether or not a
// command has succeeded, since a create that has failed leaves the old resource under that name.
func (a *Analysis) DoubtCreations(mark int) { a.created = a.created[:min(mark, len(a.created))] }

// isOwn reports whether the call has made a resource. An attempt is enough for one with a throwaway name.
func (c *cmd) isOwn(r resource) bool {
	name, _, _ := strings.Cut(r.name, " in ") // as database.qualify has it
	isThrowaway := isTestName(name) && anyOf(throwawayWords, wordsOf(name))
	return c.Spend(len(c.created)) && slices.Contains(c.created, r) || c.attempted[r] && isThrowaway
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
// only for databases and volumes: a namespace or a bucket called test is often a whole team's. No one calls theirs
// just probe.
func (c *cmd) isDisposable(k kind, name string) bool {
	goesByName := k == kindDatabase || k == kindVolume || slices.Equal(wordsOf(name), []string{"probe"})
	return c.isOwn(c.resource(k, name)) || goesByName && c.isForTests(name)
}

// areDisposable reports whether there are names, and each is that of a disposable resource.
func (c *cmd) areDisposable(k kind, names []string) bool {
	matters := func(name string) bool { return !c.isDisposable(k, name) }
	return k != "" && len(names) > 0 && !slices.ContainsFunc(names, matters)
}

// isForTests reports whether a name is a test's, or comes from a variable such as TEST_DATABASE_URL. On a live server
// no name is: test_results there is real data.
func (c *cmd) isForTests(name string) bool {
	return (isTestName(name) || c.originOf(name).forTests) && !c.talksToLiveServer()
}

// throwawayWords are those by which an agent names what it makes for a moment.
const throwawayWords = "scratch tmp probe"

// isTestName reports whether a name says that it is for tests. It compares whole words, so "latest" and "contest"
// do not count.
func isTestName(name string) bool {
	words := wordsOf(strings.ReplaceAll(name, "e2e", "test"))
	return anyOf("test tests testing testdb unittest pytest "+throwawayWords, words) && !isLiveName(name)
}

// isLiveName reports whether the name of a server, an account or an environment says that it is in production.
func isLiveName(name string) bool {
	words := wordsOf(name)
	return anyOf("prod production prd live proddb", words) && !anyOf("non pre", words)
}

// namesLiveServer is isLiveName for a text that may come from a variable such as PROD_DB_HOST.
func (a *Analysis) namesLiveServer(text string) bool {
	return isLiveName(text) || a.originOf(text).live
}

// talksToLiveServer reports whether the command's options or environment, or the machine that it is sent to, say that
// it works in production.
func (c *cmd) talksToLiveServer() bool {
	const variables = "PGHOST PGSERVICE MYSQL_HOST DB_HOST DOCKER_HOST DOCKER_CONTEXT AWS_PROFILE"
	options := "-h -H -S --host --server --context --kube-context --profile --project --instance"
	if list.Has("heroku fly flyctl", c.name) {
		options += " -a --app"
	}
	servers := c.All(options)
	// The row may not know that the option takes a value.
	for i, arg := range c.args {
		if list.Has(options, arg) {
			servers = append(servers, list.At(c.args, i+1))
		}
	}
	for name := range strings.FieldsSeq(variables) {
		servers = append(servers, c.variableOr(name, ""))
	}
	return c.Live || slices.ContainsFunc(servers, c.namesLiveServer)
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
	case isLiveName(name) && anyOf("db database dsn host server url uri", wordsOf(name)):
		return a.tag(origin{live: true})
	}
	return call.Unknown
}
