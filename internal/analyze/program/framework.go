package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/inline"
	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const django = "manage.py django-admin django"

// frameworks are the commands that empty the project's database, or run code against it.
var frameworks = []row{
	{name: "rails rake", anywhere: true, values: "-e", unless: "-T -D -n -h --dry-run", do: railsTasks},
	{name: "artisan", anywhere: true, verbs: "migrate:fresh|migrate:reset|migrate:refresh|db:wipe", unless: "--pretend",
		do: resetsData},
	{name: django, anywhere: true, verbs: "flush|reset_db|reset_schema", do: resetsData},
	{name: "prisma", verbs: "migrate reset", do: resetsData},
	{name: "prisma", verbs: "db push", when: "--force-reset --accept-data-loss", do: resetsData},
	// These ask before they lose data, which protects no one if the answer is piped in.
	{name: "prisma", verbs: "db|migrate push|dev", unless: "--create-only", do: resetsDataIfToldYes},
	{name: "drizzle-kit", verbs: "push|push:pg|push:mysql|push:sqlite", do: resetsDataIfToldYes},
	{name: "yes", raw: true, do: func(c *cmd) { c.Out = asLines(cmp.Or(strings.Join(c.args, " "), "y"), unknown) }},
	{name: "alembic", verbs: "downgrade base", values: "-c -x -n", unless: "--sql", do: resetsData},
	{name: "flask", verbs: "db downgrade base", do: resetsData},
	{name: "mix", verbs: "ecto.drop|ecto.reset", do: resetsData},
	{name: "sequelize sequelize-cli", verbs: "db:drop|db:migrate:undo:all", values: "--env", do: resetsData},
	{name: "knex", verbs: "migrate:rollback", values: "--env", when: "--all", do: resetsData},
	{name: "typeorm", verbs: "schema:drop", values: "-d", do: resetsData},
	{name: "supabase", verbs: "db reset", do: resetsData},
	{name: "flyway liquibase", verbs: "clean|drop-all|dropall", do: resetsData},
	{name: django, anywhere: true, verbs: "migrate * zero", unless: "--plan --fake",
		do: resetsData},
	{name: "console", anywhere: true, verbs: "doctrine:database:drop|doctrine:schema:drop", values: "--env",
		when: "-f --force", do: resetsData},
	{name: "diesel sqlx", verbs: "database|db reset|drop", do: resetsData},
	{name: "dbmate", verbs: "drop", values: "-u -e -d --url", do: resetsData},
	{name: "migrate", verbs: "drop", oneDash: true, values: "-path -database -source", do: resetsData},
	{name: "dotnet", verbs: "ef database drop", unless: "--dry-run", do: resetsData},
	{name: "dotnet", verbs: "ef database update 0", do: resetsData},
	{name: "drizzle-kit", verbs: "push|push:pg|push:mysql|push:sqlite", when: "--force", do: resetsData},
	{name: "supabase", verbs: "stop", when: "--no-backup", do: resetsData},
	{name: "wp", verbs: "db|site reset|drop|clean|empty", do: resetsData},
	{name: "drush", verbs: "sql-drop|sql:drop|site-install|site:install|si", do: resetsData},
	{name: "ace", anywhere: true, verbs: "migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate",
		unless: "--dry-run", do: resetsData},
	{name: "mikro-orm", verbs: "schema:drop|schema:fresh", when: "-r --run", do: resetsData},
	{name: "mikro-orm payload", verbs: "migration:fresh|migrate:fresh|migrate:reset|migrate:refresh", do: resetsData},
	{name: "sea-orm-cli", verbs: "migrate fresh|reset|refresh", do: resetsData},
	{name: "atlas", verbs: "schema clean", unless: "--dry-run", do: resetsData},
	{name: "console", anywhere: true, verbs: "doctrine:fixtures:load", unless: "--append --dry-run", do: resetsData},
	{name: "migrate", verbs: "down", oneDash: true, values: "-path -database -source", when: "-all --all",
		do: resetsData},
	{name: "goose", oneDash: true, values: "-dir -table -env", unless: "-h", do: goose},

	{name: "prisma", verbs: "db execute", when: "--stdin", do: projectSQL},
	{name: django + " rails artisan", anywhere: true, verbs: "dbshell|dbconsole|db", values: "-e -c", do: projectSQL},
	{name: "wp supabase", verbs: "db query", do: projectSQLOperand},
	{name: "drush console", anywhere: true, verbs: "sqlq|sql-query|sql:query|dbal:run-sql|doctrine:query:sql",
		do: projectSQLOperand},
	{name: django, anywhere: true, verbs: "shell|shell_plus", values: "-c --command", do: djangoShell},
	{name: "rails", anywhere: true, verbs: "runner|r|console|c", values: "-e --environment", do: railsRunner},
	{name: "artisan", anywhere: true, verbs: "tinker", values: "--execute", do: tinker},
}

func resetsData(c *cmd) { c.addDataLoss(c.projectDatabase(), call.DataReset) }

func resetsDataIfToldYes(c *cmd) {
	if c.isToldYes() {
		resetsData(c)
	}
}

// isToldYes reports whether the command's first question would be answered with yes from its stdin.
func (c *cmd) isToldYes() bool {
	answer, _, _ := strings.Cut(c.stdin, "\n")
	return list.Has("y yes", strings.ToLower(strings.TrimSpace(answer)))
}

func railsTasks(c *cmd) {
	const tasks = "db:drop db:drop:all db:reset db:purge db:purge:all db:migrate:reset " +
		"db:schema:load db:truncate_all db:seed:replant"
	if anyOf(tasks, c.operands) {
		resetsData(c)
	}
}

// goose follows "goose reset" and "goose down-to 0". The verb comes after the driver and the connection, unless the
// environment gives those.
func goose(c *cmd) {
	before := list.Until(c.operands, "reset down-to")
	verb := strings.Join(c.operands[len(before):], " ")
	switch {
	case verb != "reset" && verb != "down-to 0":
	case len(before) == 0:
		resetsData(c)
	case strings.HasPrefix(before[0], "sqlite"):
		c.addDataLoss(c.databaseInFile(list.Last(before)), call.DataReset)
	case len(before) == 2 && before[0] != "create":
		c.addDataLoss(c.databaseAt(before[1]), call.DataReset)
	}
}

// projectSQL follows a command that opens the database's own client. The SQL comes on stdin, or in the client's
// options after "--".
func projectSQL(c *cmd) {
	given, _ := Options(c.afterDashes(), "-c -e --command --execute")
	texts := append(given.All("-c -e --command --execute"), c.stdin)
	c.sqlOn(c.projectDatabase(), strings.Join(texts, ";\n"))
}

func projectSQLOperand(c *cmd) { c.sqlOn(c.projectDatabase(), c.textOrStdin(list.First(c.operands))) }

func (c *cmd) textOrStdin(text string) string {
	if text == "" || text == "-" {
		return c.stdin
	}
	return text
}

func djangoShell(c *cmd) {
	code := c.textOrStdin(c.Value("-c --command"))
	c.runInline(inline.Python, code, "", nil)
	c.emptiesModel(code, "#", ".objects.all().delete()")
}

// railsRunner follows the Ruby code of "rails runner" or "rails console". A sandbox rolls its changes back, and a
// script file is the project's own.
func railsRunner(c *cmd) {
	code := c.textOrStdin(list.First(c.operands))
	if c.Has("-s --sandbox") || path.Ext(code) == ".rb" {
		return
	}
	if c.hasTestSettings() {
		c.Shell = c.Shell.With("RAILS_ENV", "test") // as -e does, for the code's own queries
	}
	c.runInline(inline.Ruby, code, "", nil)
	c.emptiesModel(code, "#", ".delete_all .destroy_all .all.delete_all .all.destroy_all")
}

func tinker(c *cmd) {
	c.emptiesModel(c.textOrStdin(c.Value("--execute")), "//", "::truncate() ::query()->delete() ::query()->truncate()")
}

// emptiesModel records a loss of data if the code makes one of the calls directly on a model's class, as in
// User.delete_all. With a condition in between, only some rows are deleted. comment is what starts a comment in the
// language.
func (c *cmd) emptiesModel(code, comment, calls string) {
	// PHP's class names hold backslashes, at which withoutLiterals would drop the rest of the line.
	code = withoutLiterals(strings.ReplaceAll(code, `\`, " "), comment)
	for ending := range strings.FieldsSeq(calls) {
		parts := strings.Split(code, ending)
		if slices.ContainsFunc(parts[:len(parts)-1], endsInClass) {
			c.addDataLoss(c.projectDatabase(), call.SQLDeleteAll)
		}
	}
}

// endsInClass reports whether the last name in code starts with a capital letter.
func endsInClass(code string) bool {
	name := code[strings.LastIndexAny(code, " \t\n.:;=(){}[]")+1:]
	return name != "" && 'A' <= name[0] && name[0] <= 'Z'
}
