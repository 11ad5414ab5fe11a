package program

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/patch"
	"loopguard/internal/call"
)

// editors are the programs that change files in place. Those that write the whole file anew are recorded as
// replacing it.
var editors = []row{
	{name: "sed", values: "-e -f -l -i? -I? --expression --file --line-length", do: sed},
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
		do: func(c *cmd) { c.overwriteSiblings(c.All("-f"), ".pub") }},
}

// sed records the files that -i rewrites, their backups, and the file of a w command.
func sed(c *cmd) {
	files, scripts := c.operands, c.All("-e --expression")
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
		c.overwriteSiblings(files, cmp.Or(c.Value("-i -I --in-place"), bsdSuffix))
	}
	for _, script := range scripts {
		c.write(call.Replace, sedOutput(script))
	}
	// A substitution in a pipeline usually cuts a column out of each line.
	if len(files) == 0 && strings.HasPrefix(list.First(scripts), "s") {
		c.Out = c.column(c.stdin)
	}
}

// overwriteSiblings records a write to each file's name plus suffix, such as a backup. It does so only where that
// file exists, since only then is something lost.
func (c *cmd) overwriteSiblings(files []string, suffix string) {
	for _, file := range files {
		if suffix != "" && c.Disk.Exists(c.Path(file+suffix)) {
			c.write(call.Replace, file+suffix)
		}
	}
}

// sedOutput returns the file that a script writes, if the script is one w command with or without an address.
func sedOutput(script string) string {
	if rest, ok := strings.CutPrefix(script, "/"); ok && !strings.Contains(script, `\/`) {
		_, script, _ = strings.Cut(rest, "/")
	}
	if file, ok := strings.CutPrefix(strings.TrimLeft(script, "0123456789,$ "), "w "); ok {
		return strings.TrimSpace(file)
	}
	return ""
}

// yq records the file that -i rewrites, which is the first after the optional verb and the expression.
func yq(c *cmd) {
	files := c.operands
	if list.Has("e eval ea eval-all", list.First(files)) {
		files = files[1:]
	}
	// With only one operand left, it is the file and there is no expression.
	if len(files) > 1 && !c.Has("--from-file") {
		files = files[1:]
	}
	c.write(call.Replace, list.First(files))
}

// lineEditor follows ed, ex and vi, which change their files only if one of their commands saves them. Commands
// come from -c, from +COMMAND and from stdin.
func lineEditor(c *cmd) {
	commands := append(c.All("-c --cmd"), list.Lines(c.stdin)...)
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

// patchFiles follows patch. It does not read the diff, so with no file named, the working folder counts as written.
func patchFiles(c *cmd) {
	if !c.Has("-o --output") {
		writesFirstOrHere(c)
	}
}

// applyPatch follows apply_patch. If the patch cannot be read, the working folder counts as written.
func applyPatch(c *cmd) {
	writes := patch.Writes(cmp.Or(strings.Join(c.args, "\n"), c.stdin))
	if len(writes) == 0 {
		writesHere(c)
	}
	for _, w := range writes {
		c.write(w.Op, w.Path)
	}
}
