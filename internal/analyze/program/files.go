package program

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	copyValues    = "-t -S --target-directory --suffix"
	installValues = copyValues + " -m -o -g --mode --owner --group"
)

// fileTools create, copy, move and remove files.
var fileTools = []row{
	{name: "rm unlink", do: func(c *cmd) { c.remove(c.Has("-r -R --recursive"), c.operands...) }},
	{name: "rmdir", op: call.Remove, do: writesEntries},
	{name: "trash trash-put", op: call.Move, do: writesEntries},
	{name: "rimraf del-cli", unless: "--dry-run", do: func(c *cmd) { c.remove(true, c.operands...) }},
	{name: "shred", values: "-n -s --iterations --size", op: call.Shred, do: writesOperands},
	{name: "touch", values: "-r -d -t --reference --date", do: func(c *cmd) { c.changeMetadata(c.operands) }},
	{name: "truncate", values: "-s -r --size --reference", op: call.Replace, do: writesOperands},
	{name: "fallocate mkfifo", values: "-l -o -m --length --offset", op: call.Create, do: writesOperands},
	{name: "mkdir", values: "-m --mode", do: mkdir},
	{name: "chmod", raw: true, do: chmod},
	{name: "chown chgrp", do: func(c *cmd) { c.changeMetadata(list.From(c.operands, 1)) }},
	{name: "chattr", raw: true, do: func(c *cmd) { c.changeAttributes(list.Last(list.From(c.args, 1))) }},
	{name: "setfacl", values: "-m -x -M -X --modify --remove --set", unless: "--test",
		do: func(c *cmd) { c.changeMetadata(c.operands) }},
	{name: "cp mv", values: copyValues, do: copyFiles},
	{name: "ditto", values: "--arch --bom --zlibCompressionLevel", do: ditto},
	{name: "install", values: installValues, unless: "-d --directory", do: copyFiles},
	{name: "install", values: installValues, when: "-d --directory", do: mkdir},
	{name: "ln link", values: copyValues, do: symlink},
	{name: "rename", values: "-e -E", unless: "-n --no-act --nono --dry-run",
		do: func(c *cmd) { c.writeAs(call.Write{Op: call.Move, Entry: true}, list.Last(c.operands)) }},
	{name: "rsync", values: rsyncValues, unless: "-n --dry-run --list-only", do: rsync},
	{name: "scp", values: "-P -i -o -F -J -c -l -S", do: rsync},
	{name: "dd", raw: true, do: dd},
	{name: "split csplit", values: "-a -b -C -l -n -t -f --number --filter", unless: "--filter", do: split},
	{name: "find", raw: true, do: find},
	{name: "fd fdfind", raw: true, do: fd},
}

// remove records the removal of each name, and of all below it if tree is set. A name that stands for every file in
// a folder is recorded as emptying that folder.
func (c *cmd) remove(tree bool, names ...string) {
	for _, name := range names {
		if folder, isAll := strings.CutSuffix(name, "/"+everyFile); isAll {
			c.emptyFolder(folder + "/")
		} else if folder, isAll := strings.CutSuffix(name, "/"+everyEntry); isAll && tree {
			c.emptyFolder(folder + "/")
		} else {
			c.writeAs(call.Write{Op: call.Remove, Entry: true, Tree: tree}, name)
		}
	}
	c.Out = ""
}

// writesEntries records a write to each operand's directory entry, so that a symlink counts and not its target.
func writesEntries(c *cmd) { c.writeAs(call.Write{Op: c.row.op, Entry: true}, c.operands...) }

// makeDirs records the creation of each folder that does not exist yet.
func (c *cmd) makeDirs(names ...string) {
	for _, name := range names {
		if !c.Disk.IsDir(c.Path(name)) {
			c.write(call.Create, name)
			c.noteNewFolder(name)
		}
	}
	c.Out = ""
}

func mkdir(c *cmd) { c.makeDirs(c.operands...) }

// chmod sorts its arguments into options and operands itself, since a mode such as -x looks like an option.
func chmod(c *cmd) {
	c.operands = nil
	for _, arg := range c.args {
		if strings.HasPrefix(arg, "--") || isClusterOf("Rcfvh", arg) {
			c.parseOption(arg, nil)
		} else {
			c.operands = append(c.operands, arg)
		}
	}
	// --reference takes the place of the mode, which is otherwise the first operand.
	if c.Has("--reference") {
		c.operands = append([]string{unknown}, c.operands...)
	}
	c.changeMetadata(list.From(c.operands, 1))
}

// changeMetadata records a change of mode, owner or times. A mode that opens a file to everyone, or closes it to
// everyone, is marked for the guard.
func (c *cmd) changeMetadata(names []string) {
	const allOrNone = "777 0777 666 0666 000 0000 a+rwx a=rwx ugo+rwx o+w a+w a-rwx"
	dropsProtection := c.name == "chmod" && list.Has(allOrNone, list.First(c.operands))
	c.writeAs(call.Write{Op: call.Metadata, Tree: c.Has("-R --recursive"), OpensPermissions: dropsProtection}, names...)
	c.Out = ""
}

// changeAttributes records a change of extended attributes. It assumes the worst, since an attribute can lock a
// file or lift its protection.
func (c *cmd) changeAttributes(name string) {
	c.writeAs(call.Write{Op: call.Metadata, OpensPermissions: true}, name)
}

// transfer is one source of a copy, with the path that it gets.
type transfer struct{ source, target string }

// transfers pairs each source with its target by the rules of cp. If the target is a folder, each source goes into
// it under its own name.
func (c *cmd) transfers() []transfer {
	sources, target := c.operands, c.Value("-t --target-directory")
	intoFolder := target != ""
	if !intoFolder {
		if len(sources) < 2 {
			return nil
		}
		sources, target = sources[:len(sources)-1], list.Last(sources)
		intoFolder = !c.Has("-T --no-target-directory") &&
			(len(sources) > 1 || strings.HasSuffix(target, "/") || c.isFolder(target))
	}
	transfers := make([]transfer, len(sources))
	for i, source := range sources {
		transfers[i] = transfer{source, target}
		name := path.Base(c.rules().Slash(source))
		// On macOS, cp reads a final slash as "what is in the folder". GNU's cp, there called gcp, does not.
		if c.rules().MacOS && c.name == "cp" && c.By.Words[0] != "gcp" && strings.HasSuffix(source, "/") {
			name = "."
		}
		if c.Has("--parents") {
			name = strings.TrimPrefix(source, "/")
		}
		if intoFolder && name != ".." && target != "" {
			transfers[i].target = strings.TrimSuffix(target, "/") + "/" + name
		}
	}
	return transfers
}

// copyFiles follows cp, mv and install. It remembers each copy's content, in case a later command runs the copy.
func copyFiles(c *cmd) {
	target := call.Write{Op: call.Replace, Entry: c.name == "mv"}
	if c.Has("-n --no-clobber") {
		target.Op = call.Create
	}
	for _, t := range c.transfers() {
		target.From = c.Path(t.source)
		c.writeAs(target, t.target)
		if c.name == "mv" {
			c.writeAs(call.Write{Op: call.Move, Entry: true, Tree: true}, t.source)
		}
		c.Save(c.Path(t.target), c.input(t.source), call.Replace)
	}
	c.Out = ""
}

// ditto follows macOS's copier, which merges what is in each source folder into the target. With -c or -x it packs or
// unpacks an archive.
func ditto(c *cmd) {
	switch target := list.Last(c.operands); {
	case len(c.operands) < 2:
	case c.Has("-c"):
		c.write(call.Replace, target)
	case c.Has("-x"):
		c.writeAs(call.Write{Op: call.Replace, Some: true}, target)
	default:
		c.operands = slices.Clone(c.operands)
		for i, source := range c.operands[:len(c.operands)-1] {
			if c.isFolder(source) {
				c.operands[i] = strings.TrimSuffix(source, "/") + "/."
			}
		}
		copyFiles(c)
	}
}

// symlink follows ln, which replaces an existing file only with --force.
func symlink(c *cmd) {
	if len(c.operands) == 1 && !c.Has("-t --target-directory") {
		c.operands = append(c.operands, ".")
	}
	name := list.Last(c.operands)
	// With -n, a link to a folder is replaced and not entered, as with -T.
	if c.Has("-n --no-dereference") && len(c.operands) == 2 && !strings.HasSuffix(name, "/") && name != "." {
		c.OptionList = append(c.OptionList, option{name: "-T"})
	}
	link := call.Write{Op: call.Create, Entry: true}
	if c.Has("-f --force") {
		link.Op = call.Replace
	}
	for _, t := range c.transfers() {
		c.writeAs(link, t.target)
	}
}

func dd(c *cmd) {
	for _, arg := range c.args {
		if file, ok := strings.CutPrefix(arg, "of="); ok {
			c.write(call.Replace, file)
		}
	}
}

// split records the pieces that split or csplit writes, of whose names only the prefix is known.
func split(c *cmd) {
	prefix := c.Value("-f")
	if c.name == "split" {
		prefix = list.At(c.operands, 1)
	}
	// "-n K/N" prints one piece, and writes no file.
	if strings.Contains(strings.TrimLeft(c.Value("-n --number"), "lr/"), "/") {
		return
	}
	c.write(call.Replace, prefix+"x"+unknown)
}
