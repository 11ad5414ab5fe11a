package program

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	rsyncFilters = "-f -F -C --filter --exclude --include --exclude-from --include-from --files-from --cvs-exclude " +
		"-u --update --existing --ignore-existing --max-size --min-size"
	rsyncDeletes = "--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded"
	rsyncValues  = "-e -f -T -B --rsh --filter --exclude --include --exclude-from --include-from --files-from " +
		"--link-dest --chmod --chown --port --timeout --bwlimit --rsync-path --max-size --min-size --max-delete " +
		"--log-file --out-format --info --backup-dir --partial-dir --temp-dir --compare-dest --copy-dest --suffix " +
		"--password-file"
)

func isRemote(name string) bool {
	before, _, found := strings.Cut(name, ":")
	return found && !strings.Contains(before, "/")
}

func rsync(c *cmd) {
	c.Given = slices.DeleteFunc(c.Given, func(o option) bool { return list.Has("-t -T", o.name) }) // not cp's
	for _, t := range c.transfers() {
		if c.name == "rsync" {
			t.target = c.rsyncTarget(t)
		}
		c.sync(t)
		if c.Has("--remove-source-files") && !isRemote(t.source) {
			c.write(call.Move, t.source)
		}
	}
}

// rsyncTarget differs from cp's in that a folder always goes into the target, and "folder/" is what it holds.
func (c *cmd) rsyncTarget(t transfer) string {
	target := list.Last(c.operands)
	switch {
	case strings.HasSuffix(t.source, "/") || path.Base(t.source) == ".":
		return target
	case t.target != target || !isRemote(target):
		return t.target
	case strings.HasSuffix(target, ":"):
		return target + path.Base(t.source)
	}
	return target + "/" + path.Base(t.source)
}

func (c *cmd) sync(t transfer) {
	w := call.Write{Op: call.Replace, From: c.Path(t.source), Some: c.name == "rsync" && c.Has(rsyncFilters)}
	if isRemote(t.source) {
		w.From, w.Some = "", true
	}
	if c.Has(rsyncDeletes) {
		// The shell turns a glob into names, and nothing beside those is deleted.
		w.Op, w.Tree = call.Mirror, SomeMatch(path.Base(t.target)) == path.Base(t.target)
	}
	switch {
	case isRemote(t.target) && w.Tree:
		c.mirrorElsewhere(t.target)
	case isRemote(t.target):
	case w.Tree && strings.HasSuffix(t.source, "/") && c.isEmptyFolder(t.source):
		c.writeLike(call.Write{Op: call.Remove, Tree: true}, t.target)
	default:
		c.writeLike(w, t.target)
	}
}

func (c *cmd) mirrorElsewhere(target string) {
	_, folder, _ := strings.Cut(target, ":")
	if strings.HasPrefix(folder, ":") || strings.HasPrefix(folder, "//") { // a daemon's module, which may be anywhere
		return
	}
	if !strings.HasPrefix(folder, "/") {
		folder = call.RemoteHome + "/" + strings.TrimPrefix(folder+"/", "~/")
	}
	there := c.Process
	there.Remote = true
	there.Write(call.Write{Op: call.Mirror, Tree: true, Path: folder})
}

// isEmptyFolder is true of a folder that has nothing in it, or that the command just before has made.
func (c *cmd) isEmptyFolder(name string) bool {
	dir := c.Path(name)
	commands := c.Effects.Commands
	if n := len(commands); n > 1 && commands[n-2].Words[0] == "mkdir" && !c.Disk.Exists(dir) {
		return path.Clean(c.Path(list.Last(commands[n-2].Words))) == path.Clean(dir)
	}
	return c.Disk.IsDir(dir) && !c.Disk.HoldsFiles(dir)
}
