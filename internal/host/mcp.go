package host

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// Anyone can write an MCP tool, so one is judged only if its name and its arguments agree on what it does.
// These lists hold the words that are looked for in names.
const (
	readingWords = "get read list search find view show preview info stat exists check " +
		"explain validate analyze analyse lint docs help suggest generate"
	// A tool with one of these takes a file as its source, and writes somewhere else.
	sendingWords = "from upload import attach attachment send"
	remoteWords  = "github gitlab gitea bitbucket remote ssh sftp ftp s3 gcs bucket blob drive gdrive onedrive " +
		"dropbox box sharepoint nextcloud webdav docker container kubectl kubernetes k8s pod sandbox e2b vm " +
		"vault obsidian notion figma slack memory"
	wholeFileWords = "file files directory dir folder"
	filePartWords  = "lines symbol block regex text content"
	commandWords   = "command commands shell bash terminal process cmd"
	sqlWords       = "sql migration"
	databaseWords  = "run execute exec write db database postgres postgresql pg mysql mariadb sqlite duckdb " +
		"bigquery snowflake clickhouse"
)

// These are the names of arguments that are looked for.
var (
	remoteKeys = []string{
		"owner", "repo", "repository", "url", "host", "hostname", "bucket", "container", "container_id", "pod",
		"project_id", "projectId", "sandbox_id", "sandboxId",
	}
	mcpPathKeys = []string{
		"path", "file_path", "filePath", "filepath", "relative_path", "pathInProject", "filename", "file",
		"directory", "dir",
	}
	sourceKeys      = []string{"source", "source_path", "sourcePath", "src", "from", "old_path", "oldPath", "path"}
	destinationKeys = []string{
		"destination", "destination_path", "destinationPath", "dest", "to", "new_path", "newPath",
	}
)

// fileVerbs are what a tool may do to a whole file.
var fileVerbs = []struct {
	words string
	op    call.Op
}{
	{"append", call.Append},
	{"edit replace patch modify update insert", call.Modify},
	{"delete remove", call.Remove},
	{"write create save overwrite", call.Replace},
}

// mcpTool is one call of a tool that an MCP server offers.
type mcpTool struct {
	all  []string // the words of its name, the server's included
	own  []string // the same without the server's, where the name shows which those are
	args rawjson.Object
	raw  string
}

// isMCP reports whether name has the text that marks an MCP tool in this host.
func (t *Tools) isMCP(name string) bool {
	return t.MCP != "" && strings.Contains(name, strings.Trim(t.MCP, ".*"))
}

// decodeMCP fills in c for a call of an MCP server's tool. name holds the server's name and the tool's.
func decodeMCP(c *call.Call, name string, args gjson.Result) {
	c.IsMCP, c.Actions = true, mcpActions(name, args)
}

// mcpActions returns what a call of an MCP tool plainly asks for. For most tools that is nothing.
func mcpActions(name string, args gjson.Result) []call.Action {
	args = rawjson.Unwrap(args)
	own := name[strings.LastIndex(name, "__")+1:]
	m := mcpTool{all: wordsOf(name), own: wordsOf(own), args: rawjson.Fields(args), raw: args.Raw}
	if m.nameHas(readingWords) || m.args.Get("dryRun", "dry_run").Bool() {
		return nil
	}
	if sql := m.sql(); sql != "" { // a table that is dropped is a loss wherever it is
		return []call.Action{{Kind: call.SQL, Text: sql}}
	}
	if actions := m.publishActions(name); actions != nil {
		return actions
	}
	if m.isRemote() || m.nameHas(sendingWords) {
		return nil
	}
	if m.nameHas(commandWords) && m.args.Get(commandKeys...).Exists() {
		return commandsWithArguments(args)
	}
	return m.fileActions()
}

// wordsOf splits a name in snake_case, kebab-case or camelCase into words in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func anyAmong(words []string, choices string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return list.Has(choices, word) })
}

// nameHas reports whether the tool's own name has any of the words in choices.
func (m mcpTool) nameHas(choices string) bool { return anyAmong(m.own, choices) }

// isRemote reports whether the tool seems to act on another machine or a service, where the paths are not local.
func (m mcpTool) isRemote() bool {
	return anyAmong(m.all, remoteWords) || m.args.Get(remoteKeys...).Exists()
}

// sql returns the SQL that the call runs, or "". A query counts only if the name says that it is SQL, since a search
// has a query too.
func (m mcpTool) sql() string {
	given := m.args.Get("sql", "sql_statements", "sqlStatements")
	if !given.Exists() && m.isNamedForSQL() {
		given = m.args.Get("query", "statement", "statements")
	}
	var statements []string
	for statement := range rawjson.Items(given) {
		statements = append(statements, statement.Str)
	}
	return strings.Join(statements, ";\n")
}

func (m mcpTool) isNamedForSQL() bool {
	return m.nameHas(sqlWords) || m.nameHas("query execute") && anyAmong(m.all, databaseWords)
}

// commandsWithArguments is shellActions for an MCP tool, which may give a program's arguments under a key of their own.
func commandsWithArguments(args gjson.Result) []call.Action {
	actions := shellActions(args, call.POSIX)
	if more := rawjson.Fields(args).Get("args"); len(actions) == 1 && more.IsArray() {
		actions[0].Text += " " + quoteWords(more)
	}
	return actions
}

// fileActions returns the action of a tool that moves, copies, writes or removes a local file.
func (m mcpTool) fileActions() []call.Action {
	from, to := localPath(m.args.Text(sourceKeys...)), localPath(m.args.Text(destinationKeys...))
	switch isTransfer := from != "" && to != "" && m.nameHas(wholeFileWords); {
	case isTransfer && m.nameHas("move rename"):
		return asCommand("mv", from, to)
	case isTransfer && m.nameHas("copy"):
		return asCommand("cp -r", from, to)
	}
	op, path := m.op(), localPath(m.args.Text(mcpPathKeys...))
	switch {
	case op == "" || path == "":
		return nil
	case op == call.Remove:
		return asCommand("rm -r", path)
	}
	return []call.Action{{Kind: call.Edit, Text: path, Op: op, Content: m.raw}}
}

// op returns what the tool does to a file, or "" if its name does not say that it changes one.
func (m mcpTool) op() call.Op {
	isBareVerb := len(m.own) == 1 && m.nameHas("write edit")
	namesFile := m.nameHas(wholeFileWords) || m.nameHas("lines symbol block regex")
	if !isBareVerb && !namesFile && !m.args.Has("relative_path") {
		return ""
	}
	for _, verb := range fileVerbs {
		switch {
		case !m.nameHas(verb.words):
		case verb.op == call.Replace && m.nameHas("directory dir folder"):
			return call.Create
		case verb.op == call.Replace && m.args.Text("mode") == "append":
			return call.Append
		case verb.op == call.Remove && m.nameHas(filePartWords):
			return call.Modify
		default:
			return verb.op
		}
	}
	return ""
}

// localPath returns the path that a path or a file: URI names, and "" for any other URL.
func localPath(path string) string {
	if path = fromURI(path); strings.Contains(path, "://") {
		return ""
	}
	return path
}

// asCommand returns a tool's action as the shell command that does the same, which the analyser already knows. The
// command is never run.
func asCommand(command string, paths ...string) []call.Action {
	command += " --"
	for _, path := range paths {
		if rest, inHome := strings.CutPrefix(path+"/", "~/"); inHome {
			command += " ~/" + ShellQuote(strings.TrimSuffix(rest, "/"))
		} else {
			command += " " + ShellQuote(path)
		}
	}
	return []call.Action{{Kind: call.Shell, Text: command}}
}
