package program

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	postgresValues = "-c -f -d -h -p -U -v -O -T -E -F -P -o --command --file --dbname --host --port --username " +
		"--set --owner --template --maintenance-db"
	mysqlValues = "-e -h -u -P -D -S -p? --execute --host --user --port --database"
)

// datastores are database clients.
var datastores = []row{
	{name: "psql pgcli", values: postgresValues, do: psql},
	{name: "mysql mariadb mycli", values: mysqlValues,
		do: func(c *cmd) { c.sqlFrom(cmp.Or(c.Value("-D --database"), list.First(c.operands)), "-e --execute", "") }},
	{name: "cockroach cqlsh clickhouse-client clickhouse sqlcmd snowsql",
		values: "-e -q -Q -d --execute --query --database",
		do:     func(c *cmd) { c.sqlFrom(c.Value("-d --database"), "-e -q -Q --execute --query", "") }},
	{name: "wrangler", verbs: "d1 execute", values: "--command", when: "--remote",
		do: func(c *cmd) { c.sqlFrom(list.First(c.operands), "--command", "") }},
	{name: "heroku", verbs: "pg:psql|psql", values: "-c --command",
		do: func(c *cmd) { c.sqlFrom("", "-c --command", "") }},
	{name: "turso", verbs: "db shell", do: turso},
	{name: "sqlite3 sqlite duckdb", oneDash: true, values: "-c -s -cmd -init -separator -nullvalue",
		unless: "-readonly", do: sqlite},
	{name: "createdb", values: postgresValues, makes: aDatabase},
	{name: "dropdb", values: postgresValues, takes: aDatabase, danger: call.SQLDrop},
	{name: "mysqladmin", verbs: "create", values: mysqlValues, makes: aDatabase},
	{name: "mysqladmin", verbs: "drop", values: mysqlValues, takes: aDatabase, danger: call.SQLDrop},
	{name: "redis-cli valkey-cli", verbs: "flushall|flushdb", values: "-h -p -a -n -u -s --user --pass",
		danger: call.DataReset},
	{name: "redis-cli valkey-cli", values: "-h -p -a -n -u -s --user --pass", do: redisScript},
	{name: "etcdctl", verbs: "del", when: "--prefix --from-key", do: etcdDelete},
	{name: "bq", verbs: "query", unless: "--dry_run", do: func(c *cmd) { c.sql(strings.Join(c.operands, " "), "") }},
	{name: "mongo mongosh", values: "-u -p --eval --host --port --username --password", do: mongo},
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
		db := c.databaseAt(list.First(c.operands))
		db.disposable = db.disposable && !strings.Contains(code, "getSiblingDB(")
		c.loses(db, call.DataReset)
	}
}

func psql(c *cmd) {
	connection := cmp.Or(c.Value("-d --dbname"), list.First(c.operands), c.variable("PGDATABASE"))
	c.sqlFrom(connection, "-c --command", "-f --file")
}

func (c *cmd) sqlFrom(connection, textOptions, fileOptions string) {
	texts := c.all(textOptions)
	if files := c.all(fileOptions); len(files) > 0 || len(texts) == 0 {
		texts = append(texts, c.input(files...))
	}
	c.sqlOn(c.databaseAt(connection), strings.Join(texts, ";\n"))
}

func turso(c *cmd) {
	c.sqlOn(c.databaseAt(list.First(c.operands)), c.textOrStdin(list.At(c.operands, 1)))
}

func sqlite(c *cmd) {
	texts := append(c.all("-c -s -cmd"), list.From(c.operands, 1)...)
	if len(texts) == 0 {
		texts = []string{c.stdin}
	}
	c.sqlOn(c.databaseIn(list.First(c.operands)), strings.Join(texts, ";\n"))
	for _, line := range list.Lines(strings.Join(texts, "\n")) {
		words := strings.Fields(line)
		file := strings.Trim(list.Last(words), `"'`)
		namesFile := len(words) > 1 && !list.Has("stdout off", file) && !strings.ContainsAny(line, "|;")
		if namesFile && list.Has(".backup .save .output .once", words[0]) && !strings.HasPrefix(file, "-") {
			c.write(call.Replace, file)
		}
	}
}
