package shell

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
)

const (
	copyValues  = "-t -S --target-directory --suffix"
	rsyncValues = "-e -f -T -B --rsh --filter --exclude --include --exclude-from --include-from --files-from --link-dest --chmod --chown --port --timeout --bwlimit --rsync-path " +
		"--max-size --min-size --max-delete --log-file --out-format --info --backup-dir --partial-dir --temp-dir --compare-dest --copy-dest --suffix --password-file"
)

// fileTools create, copy, move and remove files.
var fileTools = []row{
	{name: "rm unlink", do: remove},
	{name: "rmdir trash trash-put", do: func(c *cmd) { c.writeAll(c.operands, call.Write{Entry: true}) }},
	{name: "rimraf del-cli", unless: "--dry-run", do: func(c *cmd) { c.writeAll(c.operands, call.Write{Entry: true, Removes: true, Tree: true}) }},
	{name: "shred", values: "-n -s --iterations --size", do: writesOperands},
	{name: "touch", values: "-r -d -t --reference --date", do: func(c *cmd) { c.changeMetadata(c.operands) }},
	{name: "truncate", values: "-s -r --size --reference", do: writesOperands},
	{name: "fallocate mkfifo", values: "-l -o -m --length --offset", do: writesOperands},
	{name: "mkdir", values: "-m --mode", do: mkdir},
	{name: "chmod", raw: true, do: chmod},
	{name: "chown chgrp", do: func(c *cmd) { c.changeMetadata(from(c.operands, 1)) }},
	{name: "chattr", raw: true, do: func(c *cmd) { c.write(call.Write{Path: last(from(c.args, 1))}) }},
	{name: "setfacl", values: "-m -x -M -X --modify --remove --set", unless: "--test", do: func(c *cmd) { c.changeMetadata(c.operands) }},
	{name: "cp ditto", values: copyValues, do: copyFiles},
	{name: "install", values: copyValues + " -m -o -g --mode --owner --group", do: install},
	{name: "mv", values: copyValues, do: move},
	{name: "ln link", values: copyValues, do: symlink},
	{name: "rename", values: "-e -E", unless: "-n --no-act --nono --dry-run", do: func(c *cmd) { c.write(call.Write{Path: last(c.operands), Entry: true}) }},
	{name: "rsync", values: rsyncValues, unless: "-n --dry-run --list-only", do: rsync},
	{name: "scp", values: "-P -i -o -F -J -c -l -S", do: rsync},
	{name: "dd", raw: true, do: dd},
	{name: "split csplit", values: "-a -b -C -l -n -t -f", do: split},
	{name: "find gfind", raw: true, do: find},
	{name: "fd fdfind", raw: true, do: fd},
}

func remove(c *cmd) {
	c.writeAll(c.operands, call.Write{Entry: true, Removes: true, Tree: c.has("-r -R --recursive")})
	c.out = ""
}

func mkdir(c *cmd) {
	for _, name := range c.operands {
		c.makeDir(name)
	}
	c.out = ""
}

// chmod reads its arguments itself, since a mode such as -x looks like an option.
func chmod(c *cmd) {
	c.operands = nil
	for _, arg := range c.args {
		if strings.HasPrefix(arg, "--") || len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "Rcfvh") == "" {
			c.parseOption(arg, nil)
		} else {
			c.operands = append(c.operands, arg)
		}
	}
	if c.has("--reference") {
		c.operands = append([]string{unknown}, c.operands...)
	}
	c.changeMetadata(from(c.operands, 1))
}

func (c *cmd) changeMetadata(names []string) {
	c.writeAll(names, call.Write{
		Metadata: true,
		Tree:     c.has("-R --recursive"),
		Unguards: c.name == "chmod" && inList("777 0777 666 0666 000 0000 a+rwx a=rwx ugo+rwx o+w a+w a-rwx", first(c.operands)),
	})
	c.out = ""
}

// transfer is one source of a copy, with the path that it gets.
type transfer struct{ source, target string }

func (c *cmd) transfers() []transfer {
	sources, target := c.operands, c.value("-t --target-directory")
	intoFolder := target != ""
	if !intoFolder {
		if len(sources) < 2 {
			return nil
		}
		sources, target = sources[:len(sources)-1], last(sources)
		intoFolder = !c.has("-T --no-target-directory") &&
			(len(sources) > 1 || strings.HasSuffix(target, "/") || workspace.IsDir(c.path(target)))
	}
	transfers := make([]transfer, len(sources))
	for i, source := range sources {
		transfers[i] = transfer{source, target}
		if name := path.Base(source); intoFolder && name != ".." && target != "" {
			transfers[i].target = strings.TrimSuffix(target, "/") + "/" + name
		}
	}
	return transfers
}

func copyFiles(c *cmd) {
	for _, t := range c.transfers() {
		c.write(call.Write{Path: t.target})
		c.a.save(c.path(t.target), c.input([]string{t.source}), false)
	}
	c.out = ""
}

func install(c *cmd) {
	if c.has("-d --directory") {
		mkdir(c)
	} else {
		copyFiles(c)
	}
}

func move(c *cmd) {
	for _, t := range c.transfers() {
		c.write(call.Write{Path: t.target, Entry: true})
		c.write(call.Write{Path: t.source, Entry: true, Tree: true})
		c.a.save(c.path(t.target), c.input([]string{t.source}), false)
	}
	c.out = ""
}

func symlink(c *cmd) {
	if len(c.operands) == 1 && !c.has("-t --target-directory") {
		c.operands = append(c.operands, ".")
	}
	if c.has("-n --no-dereference") && len(c.operands) == 2 && !strings.HasSuffix(c.operands[1], "/") && c.operands[1] != "." {
		c.options = append(c.options, option{name: "-T"})
	}
	for _, t := range c.transfers() {
		c.write(call.Write{Path: t.target, Entry: true})
	}
}

func isRemote(name string) bool {
	before, _, found := strings.Cut(name, ":")
	return found && !strings.Contains(before, "/")
}

func rsync(c *cmd) {
	c.options = slices.DeleteFunc(c.options, func(o option) bool { return inList("-t -T", o.name) }) // not cp's
	for _, t := range c.transfers() {
		if c.name == "rsync" && strings.HasSuffix(t.source, "/") {
			t.target = last(c.operands)
		}
		if !isRemote(t.target) {
			empties := c.has("--delete --delete-before --delete-after") && strings.HasSuffix(t.source, "/") && c.isEmptyFolder(t.source)
			c.write(call.Write{Path: t.target, Removes: empties, Tree: empties})
		}
		if c.has("--remove-source-files") && !isRemote(t.source) {
			c.write(call.Write{Path: t.source})
		}
	}
}

// isEmptyFolder is true of a folder that has nothing in it, or that the command just before has made.
func (c *cmd) isEmptyFolder(name string) bool {
	dir, commands := c.path(name), c.a.Effects.Commands
	if n := len(commands); n > 1 && commands[n-2].Words[0] == "mkdir" && !workspace.Exists(dir) {
		return path.Clean(c.path(last(commands[n-2].Words))) == path.Clean(dir)
	}
	return workspace.IsDir(dir) && !workspace.HoldsFiles(dir)
}

func dd(c *cmd) {
	for _, arg := range c.args {
		if file, ok := strings.CutPrefix(arg, "of="); ok {
			c.write(call.Write{Path: file})
		}
	}
}

func split(c *cmd) {
	prefix := c.value("-f")
	if c.name == "split" {
		prefix = first(from(c.operands, 1))
	}
	c.write(call.Write{Path: prefix + "x" + unknown})
}
