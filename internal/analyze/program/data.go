package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// datastores are database clients, and the frameworks' commands that empty a database.
var datastores = []row{
	{name: "psql pgcli", values: "-c -f -d -h -p -U -v --command --file --dbname --host --port --username",
		do: func(c *cmd) { c.sqlFrom("-c --command", "-f --file") }},
	{name: "mysql mariadb mycli", values: "-e -h -u -P -D -p? --execute",
		do: func(c *cmd) { c.sqlFrom("-e --execute", "") }},
	{name: "cockroach cqlsh clickhouse-client clickhouse sqlcmd snowsql", values: "-e -q -Q --execute --query",
		do: func(c *cmd) { c.sqlFrom("-e -q -Q --execute --query", "") }},
	{name: "wrangler", verbs: "d1 execute", values: "--command", when: "--remote",
		do: func(c *cmd) { c.sqlFrom("--command", "") }},
	{name: "sqlite3 sqlite duckdb", oneDash: true, values: "-c -s -cmd -init -separator -nullvalue",
		unless: "-readonly", do: sqlite},
	{name: "dropdb", danger: call.SQLDrop},
	{name: "mysqladmin", verbs: "drop", values: "-h -u -P -p?", danger: call.SQLDrop},
	{name: "redis-cli valkey-cli", verbs: "flushall|flushdb", values: "-h -p -a -n -u -s --user --pass",
		danger: call.DataReset},
	{name: "redis-cli valkey-cli", values: "-h -p -a -n -u -s --user --pass", do: redisScript},
	{name: "etcdctl", verbs: "del", when: "--prefix --from-key", do: etcdDelete},
	{name: "bq", verbs: "query", unless: "--dry_run", do: func(c *cmd) { c.sql(strings.Join(c.operands, " "), "") }},
	{name: "mongo mongosh", values: "--eval", do: mongo},
	{name: "rails rake", anywhere: true, unless: "-T -D -n --dry-run", do: railsTasks},
	{name: "artisan", anywhere: true, verbs: "migrate:fresh|migrate:reset|migrate:refresh|db:wipe", unless: "--pretend",
		do: resetsData},
	{name: "manage.py django-admin django", anywhere: true, verbs: "flush|reset_db", do: resetsData},
	{name: "prisma", verbs: "migrate reset", do: resetsData},
	{name: "prisma", verbs: "db push", when: "--force-reset --accept-data-loss", do: resetsData},
	{name: "alembic", verbs: "downgrade base", values: "-c -x -n", unless: "--sql", do: resetsData},
	{name: "flask", verbs: "db downgrade base", do: resetsData},
	{name: "mix", verbs: "ecto.drop|ecto.reset", do: resetsData},
	{name: "sequelize sequelize-cli", verbs: "db:drop|db:migrate:undo:all", values: "--env", do: resetsData},
	{name: "knex", verbs: "migrate:rollback", values: "--env", when: "--all", do: resetsData},
	{name: "typeorm", verbs: "schema:drop", values: "-d", do: resetsData},
	{name: "supabase", verbs: "db reset", do: resetsData},
	{name: "flyway liquibase", verbs: "clean|drop-all|dropall", do: resetsData},
	{name: "manage.py django-admin django", anywhere: true, verbs: "migrate * zero", unless: "--plan --fake",
		do: resetsData},
	{name: "console", anywhere: true, verbs: "doctrine:database:drop|doctrine:schema:drop", values: "--env",
		when: "-f --force", do: resetsData},
	{name: "diesel sqlx", verbs: "database|db reset|drop", do: resetsData},
	{name: "dbmate", verbs: "drop", values: "-u -e -d --url", do: resetsData},
	{name: "migrate", verbs: "drop", oneDash: true, values: "-path -database -source", do: resetsData},
	{name: "dotnet", verbs: "ef database drop", unless: "--dry-run", do: resetsData},
}

// resetsData lets the test database go, which every test run rebuilds.
func resetsData(c *cmd) {
	environments := append(c.all("--env"), c.operands...)
	for name := range strings.FieldsSeq("RAILS_ENV MIX_ENV APP_ENV NODE_ENV") {
		environments = append(environments, c.variable(name))
	}
	if !anyOf("test testing RAILS_ENV=test", environments) {
		c.Destroy(call.DataReset)
	}
}

func railsTasks(c *cmd) {
	const tasks = "db:drop db:drop:all db:reset db:purge db:purge:all db:migrate:reset " +
		"db:schema:load db:truncate_all db:seed:replant"
	if anyOf(tasks, c.operands) {
		resetsData(c)
	}
}

func redisScript(c *cmd) {
	flushes := func(line string) bool {
		return list.Has("flushall flushdb", strings.ToLower(list.First(strings.Fields(line))))
	}
	if len(c.operands) == 0 && slices.ContainsFunc(list.Lines(c.stdin), flushes) {
		c.Destroy(call.DataReset)
	}
}

func etcdDelete(c *cmd) {
	if len(c.operands) == 1 && strings.Trim(c.operands[0], "/") == "" {
		c.Destroy(call.DataReset)
	}
}

func mongo(c *cmd) {
	code := withoutLiterals(strings.Join(append(c.all("--eval"), c.stdin), "\n"), "//")
	code = strings.Join(strings.Fields(code), "")
	if containsAny(code, ".dropDatabase( .drop() .deleteMany({}) .deleteMany() .remove({})") {
		c.Destroy(call.DataReset)
	}
}

func (c *cmd) sqlFrom(textOptions, fileOptions string) {
	texts := c.all(textOptions)
	if files := c.all(fileOptions); len(files) > 0 || len(texts) == 0 {
		texts = append(texts, c.input(files...))
	}
	c.sql(strings.Join(texts, ";\n"), "")
}

func sqlite(c *cmd) {
	texts := append(c.all("-c -s -cmd"), list.From(c.operands, 1)...)
	if len(texts) == 0 {
		texts = []string{c.stdin}
	}
	if database := list.First(c.operands); database != "" && database != ":memory:" {
		c.sql(strings.Join(texts, ";\n"), c.Path(database))
	}
}

// sql judges statements by their first words.
// A file of them is not read: migrations and dumps drop tables as a matter of course.
func (c *cmd) sql(text, place string) {
	var keys []call.Key
	var temporary []string
	committed := 0
	for statement := range strings.SplitSeq(strings.ToUpper(withoutLiterals(text, "--")), ";") {
		words := strings.Fields(statement)
		key := sqlDanger(words)
		recent := temporary[max(0, len(temporary)-MaxRounds):]
		switch {
		case list.First(words) == "CREATE" && list.Has("TEMP TEMPORARY", list.First(words[1:])):
			temporary = append(temporary, tableOf(words))
		case key != "" && !strings.Contains(statement, ",") && slices.Contains(recent, tableOf(words)):
			// A temporary table is no loss.
		case list.Has("BEGIN START COMMIT", list.First(words)):
			committed = len(keys)
		case slices.Equal(words, []string{"ROLLBACK"}):
			keys = keys[:committed]
		case key != "" && !slices.Contains(keys, key):
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		c.endanger(call.Danger{Key: key, Place: place})
	}
}

// tableOf is the first name in a statement.
func tableOf(words []string) string {
	for _, word := range list.From(words, 1) {
		if !list.Has("TEMP TEMPORARY TABLE IF NOT EXISTS FROM", word) {
			name, _, _ := strings.Cut(word, "(")
			return name
		}
	}
	return ""
}

func sqlDanger(words []string) call.Key {
	condition := "TRUE"
	if i := slices.Index(words, "WHERE"); i >= 0 {
		condition = strings.Join(words[i+1:], "")
	}
	everyRow := list.Has("TRUE 1 1=1", condition) && !slices.Contains(words, "LIMIT") &&
		call.Known(strings.Join(list.From(words, 3), ""))
	verb, object := list.First(words), list.At(words, 1)
	switch {
	case verb == "DROP" && list.Has("TABLE DATABASE SCHEMA KEYSPACE OWNED", object),
		verb == "ALTER" && object == "TABLE" && strings.Contains(strings.Join(words, " "), " DROP COLUMN "):
		return call.SQLDrop
	case verb == "TRUNCATE" && object != "", verb == "DELETE" && object == "FROM" && everyRow:
		return call.SQLDeleteAll
	case verb == "UPDATE" && everyRow && slices.Contains(words, "SET") && !slices.Contains(words, "JOIN"):
		return call.SQLUpdateAll
	}
	return ""
}

// withoutLiterals blanks out strings, comments and the clients' own backslash commands.
func withoutLiterals(text, comment string) string {
	var b strings.Builder
	for text != "" {
		var end string
		open, stand := 1, " "
		switch {
		case text[0] == '\'' || text[0] == '"' || text[0] == '`':
			end, stand = text[:1], " x "
		case strings.HasPrefix(text, "$$"):
			open, end, stand = 2, "$$", " x "
		case strings.HasPrefix(text, "/*"):
			open, end = 2, "*/"
		case strings.HasPrefix(text, comment) || text[0] == '\\':
			end = "\n"
		default:
			b.WriteByte(text[0])
			text = text[1:]
			continue
		}
		_, text, _ = strings.Cut(text[open:], end)
		b.WriteString(stand)
	}
	return b.String()
}
