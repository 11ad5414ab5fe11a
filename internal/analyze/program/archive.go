package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const tarValues = "-f -T -X -I -b -C --file --exclude --exclude-from --files-from --strip-components --transform " +
	"--directory"

// archivers are the programs that pack and unpack files. What an archive holds is not known, so unpacking counts as
// a write to the target folder.
var archivers = []row{
	{name: "tar bsdtar", raw: true, do: tar},
	{name: "unzip", verbs: "*", values: "-P -x", dir: "-d", unless: "-l -t -p -c -v -z -Z -h", do: unpack},
	{name: "zip", values: "-x -i -P -b", unless: "-sf -h -T", do: writesFirst},
	{name: "7z 7za", verbs: "x|e", dir: "-o", unless: "-so", do: unpack},
	{name: "7z 7za", verbs: "a", do: writesFirstOrHere},
	{name: "gzip gunzip bzip2 bunzip2 xz unxz pigz zstd unzstd lz4", values: "-S -T -p",
		unless: "-c --stdout --to-stdout -l --list -t --test -o", op: call.Move, do: compress},
	{name: "unrar", verbs: "x|e *", do: func(c *cmd) { c.unpackInto(orDot(c.operands)[0]) }},
	{name: "cpio", values: "-F -H -I", dir: "-D --directory", when: "-i --extract", unless: "-t --list --to-stdout",
		do: unpack},
	{name: "zipfile tarfile", when: "-e --extract",
		do: func(c *cmd) { c.unpackInto(cmp.Or(list.At(c.operands, 1), ".")) }},
	{name: "zipfile tarfile", out: "-c --create"},
	{name: "zstd unzstd", out: "-o"},
}

func unpack(c *cmd) { c.unpackInto(".") }

// unpackInto records a write to a folder, in which any file may be replaced by one from the archive.
func (c *cmd) unpackInto(dir string) {
	c.writeByRow(dir)
	inFolder := c.Process
	if inFolder.Dir = c.Chdir(dir); call.Known(inFolder.Dir) {
		inFolder.addUnplaced(call.Unplaced{Op: call.Replace})
	}
}

// compress follows gzip and its like, which turn each file into one with their extension, or without it. They
// overwrite an existing file of that name only with --force.
func compress(c *cmd) {
	writesOperands(c)
	if !c.Has("-f --force") {
		return
	}
	if !strings.Contains(c.name, "un") && !c.Has("-d --decompress") {
		for _, format := range [][2]string{{"gzip pigz", ".gz"}, {"bzip2", ".bz2"}, {"xz", ".xz"}, {"zstd", ".zst"}} {
			if list.Has(format[0], c.name) {
				c.overwriteSiblings(c.operands, format[1])
			}
		}
		return
	}
	for _, file := range c.operands {
		if ending := path.Ext(file); ending != "" {
			c.write(call.Replace, strings.TrimSuffix(file, ending))
		}
	}
}

// tar records the archive when it is written, and the target folder when it is extracted. The archive's name is not
// relative to -C, so it is recorded before the change of folder.
func tar(c *cmd) {
	c.reparse(withDashes(c.args), &row{values: tarValues})
	if c.Has("-c --create") {
		c.write(call.Replace, c.Value("-f --file"))
	} else if c.Has("-r -u -A --append --update --delete") {
		c.write(call.Modify, c.Value("-f --file"))
	}
	c.chdir("-C --directory")
	c.Dir = c.Chdir(cmp.Or(c.Value("--one-top-level"), "."))
	if c.Has("-x --extract --get") && !c.Has("-O --to-stdout --to-command --help") {
		unpack(c)
	}
	if c.Has("--remove-files") {
		c.write(call.Move, c.operands...)
	}
}

// withDashes rewrites tar's old style, in which the letters come first and their values after them: "czf a.tgz"
// becomes "-c -z -f a.tgz".
func withDashes(args []string) []string {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	var options []string
	rest := args[1:]
	for _, letter := range args[0] {
		options = append(options, "-"+string(letter))
		if list.Has(tarValues, list.Last(options)) {
			options = append(options, list.First(rest))
			rest = list.From(rest, 1)
		}
	}
	return slices.Concat(options, rest)
}
