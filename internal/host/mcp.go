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
// These are the words of names.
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

func (t *Tools) isMCP(name string) bool {
	return t.MCP != "" && strings.Contains(name, strings.Trim(t.MCP, ".*"))
}

// mcpActions is what the call of an MCP tool plainly asks for. For most it is nothing.
func mcpActions(name string, args gjson.Result) []call.Action {
	args = rawjson.Unwrap(args)
	own := name[strings.LastIndex(name, "__")+1:]
	m := mcpTool{all: wordsOf(name), own: wordsOf(own), args: rawjson.Fields(args), raw: args.Raw}
	if m.says(readingWords) || m.args.Get("dryRun", "dry_run").Bool() {
		return nil
	}
	if sql := m.sql(); sql != "" { // a table that is dropped is a loss wherever it is
		return []call.Action{{Kind: call.SQL, Text: sql}}
	}
	if m.isRemote() || m.says(sendingWords) {
		return nil
	}
	if m.says(commandWords) && m.args.Get(commandKeys...).Exists() {
		return commandsWithArguments(args)
	}
	return m.writes()
}

// wordsOf splits snake_case, kebab-case and camelCase.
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

func (m mcpTool) says(choices string) bool { return anyAmong(m.own, choices) }

func (m mcpTool) isRemote() bool {
	return anyAmong(m.all, remoteWords) || m.args.Get(remoteKeys...).Exists()
}

// sql does not take a query for SQL unless the name says so, since a search has one too.
func (m mcpTool) sql() string {
	given := m.args.Get("sql", "sql_statements", "sqlStatements")
	if !given.Exists() && (m.says(sqlWords) || m.says("query execute") && anyAmong(m.all, databaseWords)) {
		given = m.args.Get("query", "statement", "statements")
	}
	var statements []string
	for statement := range rawjson.Items(given) {
		statements = append(statements, statement.Str)
	}
	return strings.Join(statements, ";\n")
}

// commandsWithArguments also reads a program whose arguments come apart from it.
func commandsWithArguments(args gjson.Result) []call.Action {
	actions := commands(args, call.POSIX)
	if more := rawjson.Fields(args).Get("args"); len(actions) == 1 && more.IsArray() {
		actions[0].Text += " " + quoteWords(more)
	}
	return actions
}

func (m mcpTool) writes() []call.Action {
	from, to := localPath(m.args.Text(sourceKeys...)), localPath(m.args.Text(destinationKeys...))
	switch isTransfer := from != "" && to != "" && m.says(wholeFileWords); {
	case isTransfer && m.says("move rename"):
		return asCommand("mv", from, to)
	case isTransfer && m.says("copy"):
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

// op is "" for a tool that does not say that it changes a file.
func (m mcpTool) op() call.Op {
	isBareVerb := len(m.own) == 1 && m.says("write edit")
	if !isBareVerb && !m.says(wholeFileWords) && !m.says("lines symbol block regex") && !m.args.Has("relative_path") {
		return ""
	}
	for _, verb := range fileVerbs {
		switch {
		case !m.says(verb.words):
		case verb.op == call.Replace && m.says("directory dir folder"):
			return call.Create
		case verb.op == call.Replace && m.args.Text("mode") == "append":
			return call.Append
		case verb.op == call.Remove && m.says(filePartWords):
			return call.Modify
		default:
			return verb.op
		}
	}
	return ""
}

// localPath is "" for a URL.
func localPath(path string) string {
	if path = fromURI(path); strings.Contains(path, "://") {
		return ""
	}
	return path
}

// asCommand words a tool as the command that does the same, which the analyser knows. It is never run.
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
