package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
)

const uvRunValues = "-p -w --python --with --with-requirements --extra --group --package --env-file --from"

// wrappers are the programs that run another command.
var wrappers = []row{
	{name: "sudo doas pkexec run0", stop: true, values: "-u -g -h -p -C -T -r -t --user --group", dir: "-D --chdir",
		unless: "-l --list -v -V", do: env},
	{name: "env cross-env", stop: true, values: "-u -P -S --unset --split-string", dir: "-C --chdir", do: env},
	{name: "su runuser", values: "-c -s -u -g --command --shell", do: su},
	{name: "nohup unbuffer chronic busybox noglob nocorrect systemd-cat systemd-inhibit " +
		"corepack dbus-run-session winpty torsocks", stop: true, do: runsOperands},
	{name: "setsid daemonize", stop: true, do: runsDetached},
	{name: "caffeinate sandbox-exec taskpolicy", stop: true, values: "-t -w -f -n -p -D -c", do: runsOperands},
	{name: "arch xcrun", stop: true, oneDash: true, values: "-arch -d -e -sdk --sdk -toolchain --toolchain",
		unless: "-f -find --find", do: runsOperands},
	{name: "xvfb-run proxychains proxychains4", stop: true, values: "-s -n -f -e --server-args", do: runsOperands},
	{name: "rtk", stop: true, do: rtk},
	{name: "exec", stop: true, values: "-a", do: runsOperands},
	{name: "nice ionice stdbuf", stop: true, values: "-n -c -i -o -e --adjustment", do: runsOperands},
	{name: "time", stop: true, values: "-f --format", out: "-o --output", do: runsOperands},
	{name: "strace ltrace", stop: true, values: "-e -p -s", out: "-o", do: runsOperands},
	{name: "timeout", stop: true, values: "-k -s --kill-after --signal", do: runsAfterFirst},
	{name: "taskset chrt gosu su-exec", stop: true, unless: "-p", do: runsAfterFirst},
	{name: "flock", stop: true, values: "-w -E --timeout", do: flock},
	{name: "watch", stop: true, values: "-n --interval", do: runsText},
	{name: "script", stop: true, values: "-c -t -T --command", do: script},
	{name: "xargs", stop: true, do: xargs,
		values: "-a -d -E -I -J -L -n -P -R -s -S -i? --arg-file --delimiter --max-args --max-procs"},
	{name: "parallel", stop: true, values: "-j -n --jobs", unless: "--dry-run", do: parallel},
	{name: "npx bunx pnpx uvx", stop: true, values: "-c --package --call " + uvRunValues, do: runsPackage},
	{name: "npm pnpm yarn bun", verbs: "exec|dlx|x", stop: true, values: "-c --package --call " + npmValues,
		dir: npmDirs, do: runsPackage},
	{name: "pnpm yarn bun", stop: true, values: npmValues, dir: npmDirs, do: runsProjectTool},
	{name: "uv", verbs: "run", stop: true, values: uvRunValues, dir: "--directory", do: uvRun},
	{name: "uv", verbs: "tool run", stop: true, values: uvRunValues, do: runsPackage},
	{name: "tmux", stop: true, values: "-L -S -f", do: tmux},
	{name: "screen", stop: true, values: "-S -p -c -t", unless: "-ls -list -wipe", do: screen},
}

// env follows the command after any NAME=VALUE arguments, with those variables set. sudo takes the same form.
func env(c *cmd) {
	argv := append(strings.Fields(c.Value("-S --split-string")), c.operands...)
	for ; len(argv) > 0; argv = argv[1:] {
		name, value, assigns := strings.Cut(argv[0], "=")
		if !assigns && name != "-" {
			break
		}
		c.Shell = c.Shell.With(name, value)
	}
	c.run(argv...)
}

func runsDetached(c *cmd) {
	c.Detached = true
	runsOperands(c)
}

// script follows the text after -c, as on Linux, or the command after the file, as on macOS.
func script(c *cmd) {
	late, argv := Options(list.From(c.operands, 1), c.row.values)
	if text := cmp.Or(c.Value("-c --command"), late.Value("-c --command")); text != "" {
		c.runInShell(text)
	} else {
		c.run(argv...)
	}
}

// su follows the text after -c, or the command of "runuser -u USER --". A login shell starts in an unknown folder.
func su(c *cmd) {
	if c.Has("-l --login") || slices.Contains(c.operands, "-") {
		c.Dir = unknown
	}
	if c.Has("-u") {
		c.run(c.afterDashes()...)
	} else {
		c.runInShell(c.Value("-c --command"))
	}
}

// flock follows the command, or the text after -c, that comes after the lock file.
func flock(c *cmd) {
	if argv := list.From(c.operands, 1); list.Has("-c --command", list.First(argv)) {
		c.runInShell(list.Last(argv))
	} else {
		c.run(argv...)
	}
}

// xargs follows its command with the items on stdin: once for each item with -I, and otherwise once with them all.
func xargs(c *cmd) {
	input := c.input(c.All("-a --arg-file")...)
	template := c.operands
	c.stdin = ""
	if len(template) == 0 {
		template = []string{"echo"}
	}
	items := strings.Fields(input)
	if c.Has("-0 --null -d --delimiter -I -J -i --replace") {
		items = list.Lines(input)
	}
	switch {
	case !c.Spend(16 * len(items)):
	case c.Has("-I -J -i --replace"):
		c.runForEach(template, cmp.Or(c.Value("-I -J -i --replace"), "{}"), items)
	case len(items) > 0:
		c.run(slices.Concat(template, items)...)
	}
}

// parallel follows its command once for each item after ":::" or on stdin. Unlike xargs, it runs the command in a
// shell.
func parallel(c *cmd) {
	template := list.Until(c.operands, ":::")
	items := list.From(c.operands, len(template)+1)
	if len(items) == 0 {
		items = list.Lines(c.stdin)
	}
	text := strings.Join(template, " ")
	if !strings.Contains(text, "{") {
		text += " {}"
	}
	c.runForEach([]string{"sh", "-c", text}, "{}", items)
}

// runsPackage follows a tool that is named by its package, perhaps with a scope and a version, as in "npx
// @biomejs/biome@1".
func runsPackage(c *cmd) {
	if c.Has("-c --call") {
		c.runInShell(c.Value("-c --call"))
	} else if len(c.operands) > 0 {
		name, _, _ := strings.Cut(path.Base(c.operands[0]), "@")
		args := slices.DeleteFunc(c.operands[1:], func(arg string) bool { return arg == "--" })
		c.run(append([]string{name}, args...)...)
	}
}

// projectTools are the programs that a command such as "yarn prettier" may name. Any other word in that place is
// taken for one of the project's scripts.
const projectTools = "oxfmt oxlint dprint prettier eslint biome stylelint rimraf jest vitest prisma knex sequelize " +
	"typeorm cdk pm2 tsc drizzle-kit mikro-orm sequelize-cli supabase wrangler firebase dotenv turbo nx ng nest next " +
	"lerna changeset vsce " + releaseTools

func runsProjectTool(c *cmd) {
	if list.First(c.operands) == "run" {
		c.operands = c.operands[1:]
	}
	if list.Has(projectTools, list.First(c.operands)) {
		runsOperands(c)
	}
}

// rtk follows the command that rtk wraps in order to shorten its output.
func rtk(c *cmd) {
	switch verb, rest := list.First(c.operands), list.From(c.operands, 1); {
	case verb == "lint":
		c.run(append([]string{"eslint"}, rest...)...)
	case !list.Has("proxy err test summary", verb):
		runsOperands(c)
	case len(rest) == 1:
		c.runInShell(rest[0])
	default:
		c.run(rest...)
	}
}

// uvRun follows "uv run", which hands a module, a .py file or stdin to Python.
func uvRun(c *cmd) {
	if c.Has("-m --module") {
		c.operands = append([]string{"python", "-m"}, c.operands...)
	} else if name := list.First(c.operands); name == "-" || path.Ext(name) == ".py" {
		c.operands = append([]string{"python"}, c.operands...)
	}
	runsOperands(c)
}
