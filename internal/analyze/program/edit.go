package program

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/patch"
	"loopguard/internal/call"
)

// editors change files in place. Those that write the whole file anew replace it.
var editors = []row{
	{name: "sed gsed", values: "-e -f -l -i? -I? --expression --file --line-length", do: sed},
	{name: "yq", values: "-o -p -I --output-format --input-format --indent --from-file",
		when: "-i --inplace --in-place", do: yq},
	{name: "dasel", verbs: "put|delete", values: "-t -v -r -w -s", unless: "-o --out", out: "-f --file"},
	{name: "sd", verbs: "* *", values: "-f -n --flags", unless: "-p --preview", op: call.Replace, do: writesOperands},
	{name: "sponge dos2unix unix2dos", unless: "-i --info -n --newfile", op: call.Replace, do: writesOperands},
	{name: "ed", values: "-p", do: lineEditor},
	{name: "ex vi vim nvim", values: "-c -u -S --cmd", do: lineEditor},
	{name: "ast-grep sg", values: "-p -r -l -c --pattern --rewrite --lang --rule --config", when: "-U --update-all",
		do: astGrep},
	{name: "patch", values: "-p -i -r -F -B -z -V -D --input --strip", dir: "-d --directory", out: "-o --output",
		unless: "--dry-run -C --check -v", do: patchFiles},
	{name: "apply_patch applypatch", raw: true, do: applyPatch},
	{name: "iconv pandoc base64 shuf envsubst tree gpg age", values: "-f -t", out: "-o --output"},
	{name: "xxd", oneDash: true, values: "-c -g -l -s -o -n -R -cols -len -seek -name -groupsize", op: call.Replace,
		do: writesAfterFirst},
	{name: "json.tool", values: "--indent", op: call.Replace, do: writesAfterFirst},
	{name: "xattr setfattr", values: "-n -v", when: "-w -d -c -n -x",
		do: func(c *cmd) { c.changeAttributes(list.Last(c.operands)) }},
	{name: "openssl", oneDash: true, out: "-out -keyout"},
	{name: "ssh-keygen", values: "-t -b -C -N", when: "-t", out: "-f",
		do: func(c *cmd) { c.replaceBeside(c.all("-f"), ".pub") }},
}

func sed(c *cmd) {
	files, scripts := c.operands, c.all("-e --expression")
	inPlace := c.Has("-i -I --in-place")
	// BSD sed takes the backup suffix as an argument of its own.
	suffix := list.First(files)
	isSuffix := slices.Contains(c.args, "-i") && list.Has(".bak .orig .old .tmp .backup", suffix)
	var bsdSuffix string
	if inPlace && (isSuffix || suffix == "") {
		bsdSuffix, files = suffix, list.From(files, 1)
	}
	if len(scripts) == 0 && !c.Has("-f --file") {
		scripts, files = []string{list.First(files)}, list.From(files, 1)
	}
	if inPlace {
		c.write(call.Replace, files...)
		c.replaceBeside(files, cmp.Or(c.Value("-i -I --in-place"), bsdSuffix))
	}
	for _, script := range scripts {
		c.write(call.Replace, sedOutput(script))
	}
	if len(files) == 0 && strings.HasPrefix(list.First(scripts), "s") {
		c.Out = c.column(c.stdin)
	}
}

// replaceBeside is for what a program writes beside each file, such as a backup, where there is an older one.
func (c *cmd) replaceBeside(files []string, suffix string) {
	for _, file := range files {
		if suffix != "" && c.Disk.Exists(c.Path(file+suffix)) {
			c.write(call.Replace, file+suffix)
		}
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
	if list.Has("e eval ea eval-all", list.First(files)) {
		files = files[1:]
	}
	if len(files) > 1 && !c.Has("--from-file") {
		files = files[1:]
	}
	c.write(call.Replace, list.First(files))
}

// lineEditor changes its files only if one of its commands saves them.
func lineEditor(c *cmd) {
	commands := append(c.all("-c --cmd"), list.Lines(c.stdin)...)
	var files []string
	for _, operand := range c.operands {
		if command, ok := strings.CutPrefix(operand, "+"); ok {
			commands = append(commands, command)
		} else {
			files = append(files, operand)
		}
	}
	for _, command := range commands {
		final := command[strings.LastIndex(command, "|")+1:]
		verb, file, _ := strings.Cut(strings.TrimLeft(final, ": "), " ")
		switch {
		case !list.Has("w wq x wa wqa xa write update", strings.TrimSuffix(verb, "!")):
		case file != "":
			c.write(call.Replace, file)
		default:
			c.write(call.Modify, files...)
		}
	}
}

func astGrep(c *cmd) {
	if list.Has("run scan", list.First(c.operands)) {
		c.operands = c.operands[1:]
	}
	writesOperandsOrHere(c)
}

func patchFiles(c *cmd) {
	if !c.Has("-o --output") {
		writesFirstOrHere(c)
	}
}

func applyPatch(c *cmd) {
	writes := patch.Writes(cmp.Or(strings.Join(c.args, "\n"), c.stdin))
	if len(writes) == 0 {
		writesHere(c)
	}
	for _, w := range writes {
		c.write(w.Op, w.Path)
	}
}
