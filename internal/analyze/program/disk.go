package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// diskTools are the programs that overwrite disks, partitions and volumes. Most rows only record a write, and the
// guard decides whether its target is a device or a mere image file.
var diskTools = []row{
	{name: "mkfs mke2fs mkdosfs mkntfs mkswap newfs blkdiscard pvcreate", values: "-t -L -U -b -n -m -O", unless: "-V",
		op: call.Replace, do: writesOperands},
	{name: "wipefs", values: "-t -o", when: "-a --all -o --offset", unless: "-n --no-act", op: call.Replace,
		do: writesOperands},
	{name: "fdisk sfdisk gdisk cfdisk",
		unless: "-l --list -d --dump -J --json -s -x -V -F -n --no-act --verify --list-free --show-size -g",
		op:     call.Replace, do: fdisk},
	{name: "nvme", verbs: "format|sanitize", op: call.Replace, do: writesFirstOrHere},
	{name: "badblocks", values: "-b -c -o -t", when: "-w", op: call.Replace, do: writesFirstOrHere},
	{name: "ddrescue", values: "-b -c -r", when: "-f --force",
		do: func(c *cmd) { c.write(call.Replace, list.At(c.operands, 1)) }},
	{name: "sgdisk", when: "-Z -z -o -d --zap-all --zap --clear --delete", op: call.Replace, do: writesLast},
	{name: "parted", values: "-a", verbs: "* mklabel|mktable|rm|mkpart|resizepart", do: parted},
	{name: "cryptsetup", verbs: "luksformat|lukserase|erase", op: call.Replace, do: writesFirstOrHere},
	{name: "diskutil", verbs: "erasedisk|erasevolume|zerodisk|partitiondisk|secureerase", danger: call.DiskOverwrite},
	{name: "lvremove vgremove pvremove", unless: "-t --test", danger: call.DiskOverwrite},
	{name: "zfs zpool", verbs: "destroy", unless: "-n", danger: call.DiskOverwrite},
}

// fdisk records a write to the disk, unless the commands on stdin are known and none is "w", which writes the
// table. sfdisk writes without being told to.
func fdisk(c *cmd) {
	if c.name == "sfdisk" || !call.Known(c.stdin) || slices.Contains(strings.Fields(c.stdin), "w") {
		writesFirstOrHere(c)
	}
}

// parted records a write to the device. The row has consumed it as a verb, so it is looked for among the arguments.
func parted(c *cmd) {
	if i := slices.IndexFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, "/") }); i >= 0 {
		c.write(call.Replace, c.args[i])
	}
}
