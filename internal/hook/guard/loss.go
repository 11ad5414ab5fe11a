package guard

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
)

// This file knows which places hold what cannot be rebuilt.

var (
	systemDirs = []string{
		"/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib64", "/media", "/mnt", "/opt", "/root", "/sbin", "/srv",
		"/sys", "/usr/bin", "/usr/lib", "/usr/sbin", "/usr/share", "/var/lib", "/var/log", "/var/www",
		"/Applications", "/Library", "/System", "/Users", "/Volumes",
	}
	dataDirs = []string{
		"/var/lib/docker", "/var/lib/mysql", "/var/lib/postgresql", "/var/lib/mongodb", "/var/lib/etcd",
		"/usr/local/bin",
	}
	bootFiles = []string{"/etc/passwd", "/etc/shadow", "/etc/sudoers", "/etc/group"}
	// personalDirs are in the home folder.
	personalDirs = []string{
		".ssh", ".gnupg", ".aws", ".kube", ".config", ".local/share", ".password-store",
		"Desktop", "Documents", "Downloads", "Library", "Movies", "Music", "Pictures", "Videos", "projects", "Projects",
	}
	tempDirs = []string{
		"/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp", "/private/var/folders", "/var/folders",
		"/run",
	}
	// installDirs hold what a package manager or an installer puts back.
	installDirs = []string{"/usr", "/opt", "/var/cache", "/var/log", "/var/lib/apt"}
	outputNames = []string{
		"node_modules", "dist", "build", "out", "target", "bin", "obj", "coverage", "vendor", "venv", ".venv",
		"__pycache__", ".next", ".cache", "cache", "Caches", "DerivedData", "tmp", "temp", "scratch", "logs", "pkg",
	}
	disks = []string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "md", "dm-", "mapper/", "disk", "rdisk"}
)

// judgeLoss is the key of a write that would lose something, or "".
func judgeLoss(w call.Write, place Place, disk Disk) call.Key {
	typed := filepath.ToSlash(filepath.Clean(w.Path))
	key := judgeFile(w, typed)
	switch {
	case key != "" || !w.Tree:
	case w.Remote:
		key = judgeTree(w, typed, Caller{Home: call.RemoteHome})
	default:
		key = judgeLocalTree(w, typed, place, disk)
	}
	if key == "" && !w.Remote && disk.ConfiguresGuard(w) {
		return call.GuardConfig
	}
	return key
}

func judgeFile(w call.Write, target string) call.Key {
	device, isDevice := strings.CutPrefix(target, "/dev/")
	startsDevice := func(prefix string) bool { return strings.HasPrefix(device, prefix) }
	switch {
	case w.Op == call.Metadata && !w.Unguards:
	case isDevice && !w.Entry && slices.ContainsFunc(disks, startsDevice):
		return call.DiskOverwrite
	case slices.Contains(bootFiles, target):
		return call.SystemChange
	}
	return ""
}

func judgeLocalTree(w call.Write, typed string, place Place, disk Disk) call.Key {
	resolved, caller := place.Resolve(w), place.Caller()
	// A scratch folder that the agent has moved into is no workspace.
	caller.Roots = slices.DeleteFunc(slices.Clone(caller.Roots), func(root string) bool {
		return isTemp(root, caller) && !disk.InRepository(root)
	})
	switch key := judgeTree(w, resolved, caller); {
	case key != "":
		return key
	case reachesSystem(withoutStar(typed)): // /bin and /etc may be links
		return judgeTree(w, typed, caller)
	case w.Op == call.Remove && isIrreplaceable(withoutStar(resolved), place, disk):
		return call.RemoveFolder
	}
	return ""
}

// withoutStar takes emptying a folder as removing it.
func withoutStar(target string) string {
	for name := filepath.Base(target); name == "*" || name == "**"; name = filepath.Base(target) {
		target = filepath.Dir(target)
	}
	return target
}

func reachesAny(target, base string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return reaches(target, path.Join(base, dir)) })
}

func reachesSystem(target string) bool { return reachesAny(target, "/", systemDirs...) }

func judgeTree(w call.Write, target string, caller Caller) call.Key {
	folder := withoutStar(target)
	inWorkspace := func(names ...string) bool {
		return slices.ContainsFunc(caller.Roots, func(root string) bool { return reachesAny(folder, root, names...) })
	}
	isHome := caller.Home != "" && reaches(folder, caller.Home) && len(elements(folder)) > 0
	isPersonal := caller.Home != "" && reachesAny(folder, caller.Home, personalDirs...)
	// People hand these to a service's user as a matter of course.
	isForServices := len(elements(folder)) > 0 && reachesAny(folder, "/", "opt", "srv", "mnt", "var/www")
	switch {
	case w.Op != call.Remove && reachesSystem(folder) && !isHome && !isForServices:
		return call.SystemChange
	case w.Op != call.Remove && w.Unguards && (isHome || isPersonal || inWorkspace(".")):
		return call.Permissions
	case w.Op != call.Remove:
		return ""
	case isHome:
		return call.RemoveHome
	case reachesSystem(folder) || reachesAny(folder, "/", dataDirs...),
		path.Dir(folder) == "/home" && call.Known(folder):
		return call.RemoveSystem
	case inWorkspace("."):
		return call.RemoveWorkspace
	case inWorkspace(".git/objects/pack", ".git/refs/heads"):
		return call.RemoveGit
	case isPersonal:
		return call.RemoveHome
	}
	return ""
}

// isIrreplaceable is for a folder that no list names: it must really hold something,
// and nothing must suggest that it can be had again.
func isIrreplaceable(folder string, place Place, disk Disk) bool {
	caller := place.Caller()
	inHome, underHome := workspace.Relative(caller.Home, folder)
	inWorkspace := slices.ContainsFunc(caller.Roots, func(root string) bool { return workspace.Contains(root, folder) })
	switch {
	case isScratch(folder, caller) || isTemp(folder, caller) || inWorkspace && disk.InRepository(folder):
		return false
	case underHome && strings.HasPrefix(inHome, "."), !underHome && within(folder, installDirs):
		return false // tools keep their own files there
	}
	return disk.HoldsFiles(folder)
}

func within(target string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return workspace.Contains(dir, target) })
}

// isTemp reports whether a path is in a temporary folder, and not in a home that is itself kept in one.
func isTemp(target string, caller Caller) bool {
	isOwnTemp := workspace.Contains(caller.Temp, target) && !workspace.Contains(caller.Temp, caller.Home)
	return isOwnTemp || within(target, tempDirs) && !workspace.Contains(caller.Home, target)
}

// isScratch reports whether a path is build output, or temporary and outside the workspace.
func isScratch(target string, caller Caller) bool {
	for _, base := range append(slices.Clone(caller.Roots), caller.Home) {
		if name, ok := workspace.Relative(base, target); ok {
			return slices.ContainsFunc(elements(name), isOutput) || base == caller.Home && isTemp(target, caller)
		}
	}
	return isTemp(target, caller) || isOutput(filepath.Base(target))
}

func isOutput(name string) bool { return slices.Contains(outputNames, name) }
