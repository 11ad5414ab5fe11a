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
		do: func(c *cmd) {
			c.sqlFromOptions(cmp.Or(c.Value("-D --database"), list.First(c.operands)), "-e --execute", "")
		}},
	{name: "cockroach cqlsh clickhouse-client clickhouse sqlcmd snowsql",
		values: "-e -q -Q -d --execute --query --database",
		do:     func(c *cmd) { c.sqlFromOptions(c.Value("-d --database"), "-e -q -Q --execute --query", "") }},
	{name: "wrangler", verbs: "d1 execute", values: "--command", when: "--remote",
		do: func(c *cmd) { c.sqlFromOptions(list.First(c.operands), "--command", "") }},
	{name: "heroku", verbs: "pg:psql|psql", values: "-c --command",
		do: func(c *cmd) { c.sqlFromOptions("", "-c --command", "") }},
	{name: "turso", verbs: "db shell", do: turso},
	{name: "sqlite3 sqlite duckdb", oneDash: true, values: "-c -s -cmd -init -separator -nullvalue",
		unless: "-readonly", do: sqlite},
	{name: "createdb", values: postgresValues, makes: kindDatabase},
	{name: "dropdb", values: postgresValues, takes: kindDatabase, danger: call.SQLDrop},
	{name: "mysqladmin", verbs: "create", values: mysqlValues, makes: kindDatabase},
	{name: "mysqladmin", verbs: "drop", values: mysqlValues, takes: kindDatabase, danger: call.SQLDrop},
	{name: "redis-cli valkey-cli", verbs: "flushall|flushdb", values: "-h -p -a -n -u -s --user --pass",
		danger: call.DataReset},
	{name: "redis-cli valkey-cli", values: "-h -p -a -n -u -s --user --pass", do: redisScript},
	{name: "etcdctl", verbs: "del", when: "--prefix --from-key", do: etcdDelete},
	{name: "bq", verbs: "query", unless: "--dry_run", do: func(c *cmd) { c.sql(strings.Join(c.operands, " ")) }},
	{name: "mongo mongosh", values: "-u -p --eval --host --port --username --password", do: mongo},
}

// redisScript looks for a flush among the commands that are piped to redis-cli.
func redisScript(c *cmd) {
	flushes := func(line string) bool {
		return list.Has("flushall flushdb", strings.ToLower(list.First(strings.Fields(line))))
	}
	if len(c.operands) == 0 && slices.ContainsFunc(list.Lines(c.stdin), flushes) {
		c.Destroy(call.DataReset)
	}
}

// etcdDelete records a danger if the prefix is empty or a slash, which matches every key.
func etcdDelete(c *cmd) {
	if len(c.operands) == 1 && strings.Trim(c.operands[0], "/") == "" {
		c.Destroy(call.DataReset)
	}
}

// mongo looks in the client's code for a call that drops or empties a collection or a database.
func mongo(c *cmd) {
	code := withoutLiterals(strings.Join(append(c.All("--eval"), c.stdin), "\n"), "//")
	code = strings.Join(strings.Fields(code), "")
	if containsAny(code, ".dropDatabase( .drop() .deleteMany({}) .deleteMany() .remove({})") {
		db := c.databaseAt(list.First(c.operands))
		// With getSiblingDB the code can reach another database than the one that it connected to.
		db.disposable = db.disposable && !strings.Contains(code, "getSiblingDB(")
		c.addDataLoss(db, call.DataReset)
	}
}

func psql(c *cmd) {
	connection := cmp.Or(c.Value("-d --dbname"), list.First(c.operands), c.variable("PGDATABASE"))
	c.sqlFromOptions(connection, "-c --command", "-f --file")
}

// sqlFromOptions follows the SQL that a client gets in textOptions and in the files of fileOptions, or else on
// stdin.
func (c *cmd) sqlFromOptions(connection, textOptions, fileOptions string) {
	texts := c.All(textOptions)
	if files := c.All(fileOptions); len(files) > 0 || len(texts) == 0 {
		texts = append(texts, c.input(files...))
	}
	db := c.databaseAt(connection)
	// psql runs one -c as one transaction, and otherwise stops at an error only if it is told to.
	isOneText := len(texts) == 1 && c.Has(textOptions)
	isToldToStop := c.Has("-1 --single-transaction") || containsAny(strings.Join(c.args, " "), "ON_ERROR_STOP")
	db.ignoresErrors = c.name == "psql" && !isOneText && !isToldToStop || c.Has("--force")
	c.sqlOn(db, strings.Join(texts, ";\n"))
}

func turso(c *cmd) {
	c.sqlOn(c.databaseAt(list.First(c.operands)), c.textOrStdin(list.At(c.operands, 1)))
}

// sqlite follows the SQL after the database's file, or on stdin. It also records the files that dot commands such
// as .backup overwrite.
func sqlite(c *cmd) {
	texts := append(c.All("-c -s -cmd"), list.From(c.operands, 1)...)
	db := c.databaseInFile(list.First(c.operands))
	if len(texts) == 0 {
		texts, db.ignoresErrors = []string{c.stdin}, !c.Has("-bail --bail")
	}
	c.sqlOn(db, strings.Join(texts, ";\n"))
	for _, line := range list.Lines(strings.Join(texts, "\n")) {
		words := strings.Fields(line)
		file := strings.Trim(list.Last(words), `"'`)
		namesFile := len(words) > 1 && !list.Has("stdout off", file) && !strings.ContainsAny(line, "|;")
		if namesFile && list.Has(".backup .save .output .once", words[0]) && !strings.HasPrefix(file, "-") {
			c.write(call.Replace, file)
		}
	}
}
