package program

import (
	"path"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const previewOptions = "-d -p --dry-run --pretend --dry"

// generators are the commands that add sources, migrations or settings to a project. Those that make only build
// output have no row.
var generators = []row{
	{name: "tsc eslint jest", when: "--init", do: writesHere},
	{name: "prisma biome tailwindcss husky storybook shadcn shadcn-ui changeset supabase knex sequelize " +
		"sequelize-cli cdk sqlc buf swag cobra-cli", verbs: "init", unless: "--dry-run", do: writesHere},
	{name: "shadcn shadcn-ui astro nuxi ng sv cobra-cli", verbs: "add", dir: "--cwd", unless: "--dry-run",
		do: writesHere},
	{name: "rails ng nest nx", verbs: "generate|g|destroy|d *", unless: previewOptions, do: writesHere},
	{name: "rails ng nest flutter dart", verbs: "new|create", values: "-d -t --database --template",
		unless: "-f --force --pretend --dry-run", op: call.Create, do: writesFirst},
	{name: "dotnet", verbs: "new *", dir: "-o --output", unless: "--dry-run -l --list", do: dotnetNew},
	{name: django, anywhere: true, verbs: "startapp|startproject", values: "--template -e -n", op: call.Create,
		do: writesLast},
	{name: django, anywhere: true, verbs: "makemigrations|squashmigrations|makemessages", unless: "--dry-run --check",
		do: writesHere},
	{name: "artisan console ace mix knex sequelize sequelize-cli typeorm", anywhere: true, unless: "-h --dry-run --dr",
		do: generatesByTask},
	{name: "alembic", verbs: "init", values: "-c -t", op: call.Create, do: writesFirst},
	{name: "alembic", verbs: "revision|merge", values: "-c", do: writesHere},
	{name: "flask", verbs: "db init|migrate|revision", do: writesHere},
	{name: "prisma", verbs: "migrate|db dev|pull", unless: "--print", do: writesHere},
	{name: "supabase diesel sqlx", verbs: "migration|migrate|functions new|generate|add", do: writesHere},
	{name: "dotnet", verbs: "ef migrations add|remove", do: writesHere},
	{name: "drizzle-kit sqlc buf", verbs: "generate", do: writesHere},
	{name: "go", verbs: "generate", oneDash: true, values: "-run -skip -tags", dir: "-C", unless: "-n",
		do: writesGoPackages},
	{name: "mockgen", oneDash: true, out: "-destination --destination"},
	{name: "ffmpeg", raw: true, do: ffmpeg},
	{name: "magick convert", raw: true, do: magick},
	{name: "cwebp dwebp dot rsvg-convert mmdc", out: "-o --output"},
}

// generatesByTask records a write for tasks such as make:controller, phx.gen.html and migration:generate, which it
// knows by a word of their name. A task that generates a secret only prints it.
func generatesByTask(c *cmd) {
	words := wordsOf(list.First(c.operands))
	isMigration := anyOf("migration model", words) && anyOf("generate create", words)
	if len(words) > 1 && (anyOf("make gen", words) || isMigration) && !anyOf("secret", words) {
		writesHere(c)
	}
}

func dotnetNew(c *cmd) {
	if !list.Has("list search details install uninstall update", c.verb) {
		writesHere(c)
	}
}

// ffmpeg records the output file, which is the last argument unless that is an input.
func ffmpeg(c *cmd) {
	if anyOf("-i", c.args) && list.At(c.args, len(c.args)-2) != "-i" {
		c.writesMedia()
	}
}

func magick(c *cmd) {
	if len(c.args) > 1 && !anyOf("identify display -list", c.args) {
		c.writesMedia()
	}
}

// writesMedia records a write to the last argument, unless that is a stream such as pipe:1 or null:.
func (c *cmd) writesMedia() {
	if file := list.Last(c.args); path.Ext(file) != "" && !strings.ContainsAny(file, ":=") {
		c.write(call.Replace, file)
	}
}
