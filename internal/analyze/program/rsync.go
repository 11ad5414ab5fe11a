package program

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	// rsyncFilters are the options with which rsync copies only some of the files.
	rsyncFilters = "-f -F -C --filter --exclude --include --exclude-from --include-from --files-from --cvs-exclude " +
		"-u --update --existing --ignore-existing --max-size --min-size"
	rsyncDeletes = "--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded"
	rsyncValues  = "-e -f -T -B --rsh --filter --exclude --include --exclude-from --include-from --files-from " +
		"--link-dest --chmod --chown --port --timeout --bwlimit --rsync-path --max-size --min-size --max-delete " +
		"--log-file --out-format --info --backup-dir --partial-dir --temp-dir --compare-dest --copy-dest --suffix " +
		"--password-file"
)

// isRemote reports whether a name has the form HOST:PATH or is a URL. As for scp, a slash before the colon makes it
// local.
func isRemote(name string) bool {
	before, _, found := strings.Cut(name, ":")
	return found && !strings.Contains(before, "/")
}

// rsync follows rsync and scp.
func rsync(c *cmd) {
	// transfers would read -t and -T as the options of cp, which mean something else.
	c.OptionList = slices.DeleteFunc(c.OptionList, func(o option) bool { return list.Has("-t -T", o.name) })
	for _, t := range c.transfers() {
		if c.name == "rsync" {
			t.target = c.rsyncTarget(t)
		}
		c.syncOne(t)
		if c.Has("--remove-source-files") && !isRemote(t.source) {
			c.write(call.Move, t.source)
		}
	}
}

// rsyncTarget returns the path that a source is copied to. Unlike with cp, a source that ends in a slash means the
// folder's contents, and those go straight into the target.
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

// syncOne records the write of one source to its target. With --delete, the target also loses the files that the
// source lacks.
func (c *cmd) syncOne(t transfer) {
	w := call.Write{Op: call.Replace, From: c.Path(t.source), Some: c.name == "rsync" && c.Has(rsyncFilters)}
	if isRemote(t.source) {
		w.From, w.Some = "", true
	}
	if c.Has(rsyncDeletes) {
		// The shell turns a glob into names, and nothing beside those is deleted.
		w.Op, w.Tree = call.Mirror, !isGlob(path.Base(t.target))
	}
	switch {
	case isRemote(t.target) && w.Tree:
		c.mirrorRemote(t.target)
	case isRemote(t.target):
	case w.Tree && strings.HasSuffix(t.source, "/") && c.isEmptyFolder(t.source):
		// Mirroring an empty folder is a well-known way to remove a tree.
		c.writeAs(call.Write{Op: call.Remove, Tree: true}, t.target)
	default:
		c.writeAs(w, t.target)
	}
}

// mirrorRemote records a --delete in a folder on another machine. A relative folder starts at the remote home.
func (c *cmd) mirrorRemote(target string) {
	_, folder, _ := strings.Cut(target, ":")
	// HOST::NAME and rsync:// name a daemon's module, whose folder is not known.
	if strings.HasPrefix(folder, ":") || strings.HasPrefix(folder, "//") {
		return
	}
	if !strings.HasPrefix(folder, "/") {
		folder = call.RemoteHome + "/" + strings.TrimPrefix(folder+"/", "~/")
	}
	there := c.Process
	there.Remote = true
	there.Write(call.Write{Op: call.Mirror, Tree: true, Path: folder})
}

// isEmptyFolder reports whether a folder holds no files, or is new from a mkdir just before this command.
func (c *cmd) isEmptyFolder(name string) bool {
	dir := c.Path(name)
	commands := c.Effects.Commands
	if n := len(commands); n > 1 && commands[n-2].Words[0] == "mkdir" && !c.Disk.Exists(dir) {
		return path.Clean(c.Path(list.Last(commands[n-2].Words))) == path.Clean(dir)
	}
	return c.Disk.IsDir(dir) && !c.Disk.HoldsFiles(dir)
}
