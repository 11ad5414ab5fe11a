package shell

import (
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/patch"
)

// editors change files in place.
var editors = []row{
	{name: "sed gsed", values: "-e -f -l -i? -I? --expression --file --line-length", do: sed},
	{name: "yq", values: "-o -p -I --output-format --input-format --indent --from-file", when: "-i --inplace --in-place", do: yq},
	{name: "dasel", verbs: "put|delete", values: "-t -v -r -w -s", unless: "-o --out", out: "-f --file"},
	{name: "sd", values: "-f -n --flags", unless: "-p --preview", do: func(c *cmd) { c.writeAll(from(c.operands, 2), call.Write{}) }},
	{name: "sponge dos2unix unix2dos", unless: "-i --info -n --newfile", do: writesOperands},
	{name: "ed", values: "-p", do: lineEditor},
	{name: "ex vi vim nvim", values: "-c -u -S --cmd", do: lineEditor},
	{name: "ast-grep sg", values: "-p -r -l -c --pattern --rewrite --lang --rule --config", when: "-U --update-all", do: astGrep},
	{name: "patch", values: "-p -i -r -F -B -z -V -D --input --strip", dir: "-d --directory", out: "-o --output",
		unless: "--dry-run -C --check -v", do: patchFiles},
	{name: "apply_patch applypatch", raw: true, do: applyPatch},
	{name: "iconv pandoc base64 shuf envsubst tree gpg age", values: "-f -t", out: "-o --output"},
	{name: "xxd", oneDash: true, values: "-c -g -l -s -o -n -R -cols -len -seek -name -groupsize", do: writesAfterFirst},
	{name: "json.tool", values: "--indent", do: writesAfterFirst},
	{name: "xattr setfattr", values: "-n -v", when: "-w -d -c -n -x", do: writesLast},
	{name: "openssl", oneDash: true, out: "-out -keyout"},
	{name: "ssh-keygen", values: "-t -b -C -N", when: "-t", out: "-f"},
}

func sed(c *cmd) {
	files, scripts := c.operands, c.all("-e --expression")
	inPlace := c.has("-i -I --in-place")
	// BSD sed takes the backup suffix as an argument of its own.
	if suffix := first(files); inPlace && slices.Contains(c.args, "-i") && inList(".bak .orig .old .tmp .backup", suffix) || inPlace && suffix == "" {
		files = from(files, 1)
	}
	if len(scripts) == 0 && !c.has("-f --file") {
		scripts, files = []string{first(files)}, from(files, 1)
	}
	if inPlace {
		c.writeAll(files, call.Write{})
	}
	for _, script := range scripts {
		c.write(call.Write{Path: sedOutput(script)})
	}
	if len(files) == 0 && strings.HasPrefix(first(scripts), "s") {
		c.out = c.a.column(c.stdin)
	}
}

// sedOutput is the file of a script that is one w command, with or without an address.
func sedOutput(script string) string {
	if rest, ok := strings.CutPrefix(script, "/"); ok && !strings.Contains(script, `\/`) {
		_, script, _ = strings.Cut(rest, "/")
	}
	if file, ok := strings.CutPrefix(strings.TrimLeft(script, "0123456789,$ "), "w "); ok {
		return strings.TrimSpace(file)
	}
	return ""
}

func yq(c *cmd) {
	files := c.operands
	if inList("e eval ea eval-all", first(files)) {
		files = files[1:]
	}
	if len(files) > 1 && !c.has("--from-file") {
		files = files[1:]
	}
	c.write(call.Write{Path: first(files)})
}

// lineEditor changes its files only if one of its commands saves them.
func lineEditor(c *cmd) {
	commands := append(c.all("-c --cmd"), lines(c.stdin)...)
	var files []string
	for _, operand := range c.operands {
		if command, ok := strings.CutPrefix(operand, "+"); ok {
			commands = append(commands, command)
		} else {
			files = append(files, operand)
		}
	}
	for _, command := range commands {
		verb, file, _ := strings.Cut(strings.TrimLeft(command[strings.LastIndex(command, "|")+1:], ": "), " ")
		switch {
		case !inList("w wq x wa wqa xa write update", strings.TrimSuffix(verb, "!")):
		case file != "":
			c.write(call.Write{Path: file})
		default:
			c.writeAll(files, call.Write{})
		}
	}
}

func astGrep(c *cmd) {
	if inList("run scan", first(c.operands)) {
		c.operands = c.operands[1:]
	}
	writesOperandsOrHere(c)
}

func patchFiles(c *cmd) {
	if !c.has("-o --output") {
		writesFirstOrHere(c)
	}
}

func applyPatch(c *cmd) {
	text := strings.Join(c.args, "\n")
	if text == "" {
		text = c.stdin
	}
	c.writeAll(orHere(patch.Paths(text)), call.Write{})
}
