package guard

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/stake"
)

// This file knows which places hold what cannot be rebuilt.

var (
	systemDirs = []string{
		"/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib64", "/media", "/mnt", "/opt", "/root", "/sbin", "/srv",
		"/sys", "/usr/bin", "/usr/lib", "/usr/sbin", "/usr/share", "/var/lib", "/var/log", "/var/www",
		"/Applications", "/Library", "/System", "/Users", "/Volumes", "/mnt/c/Windows", "/mnt/c/Users",
	}
	// windowsDirs may be on any drive.
	windowsDirs = []string{"Windows/System32", "Program Files", "Program Files (x86)", "ProgramData", "Users"}
	dataDirs    = []string{
		"/var/lib/docker", "/var/lib/mysql", "/var/lib/postgresql", "/var/lib/mongodb", "/var/lib/etcd",
		"/usr/local/bin",
	}
	bootFiles = []string{"/etc/passwd", "/etc/shadow", "/etc/sudoers", "/etc/group"}
	// personalDirs are in the home folder.
	personalDirs = []string{
		".ssh", ".gnupg", ".aws", ".kube", ".config", ".local/share", ".password-store",
		"Desktop", "Documents", "Downloads", "Library", "Movies", "Music", "Pictures", "Videos", "projects", "Projects",
		"OneDrive", "AppData/Roaming", "AppData/Local",
		// What agents, mail programs and browsers have learnt and been told.
		".claude/projects", ".codex/sessions", ".gemini", ".qwen/projects", ".copilot/session-state", ".cursor",
		".hermes/memories", ".hermes/sessions", ".hermes/skills", ".factory", ".cline", ".codeium", ".continue", ".pi",
		".openclaw", ".local/share/opencode", ".thunderbird", ".mozilla/firefox", ".config/google-chrome",
		".config/chromium", ".local/share/keyrings", "Library/Application Support", "Library/Keychains", "Library/Mail",
	}
	disks = []string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "md", "dm-", "mapper/", "disk", "rdisk"}
)

// losses is what the danger guard asks about.
type losses struct {
	place    Place
	disk     Disk
	stakes   Stakes
	settings Settings
}

func finding(key call.Key) call.Finding { return call.Finding{Key: key, What: key.Describe()} }

// judge finds what a write would lose. The zero Finding is nothing.
func (l losses) judge(w call.Write) call.Finding {
	typed := paths.Clean(filepath.ToSlash(w.Path))
	found := finding(judgeFile(w, typed))
	switch {
	case found.Key != "" || !w.Tree:
	case w.Remote:
		found = finding(judgeTree(w, typed, workspace.Site{Home: call.RemoteHome}))
	default:
		found = l.judgeLocalTree(w, typed)
	}
	if found.Key == "" && !w.Remote && l.disk.ConfiguresGuard(w) {
		return finding(call.GuardConfig)
	}
	return found
}

func judgeFile(w call.Write, target string) call.Key {
	device, isDevice := strings.CutPrefix(target, "/dev/")
	startsDevice := func(prefix string) bool { return strings.HasPrefix(device, prefix) }
	switch {
	case w.Op == call.Metadata && !w.OpensPermissions:
	case isDevice && !w.Entry && slices.ContainsFunc(disks, startsDevice):
		return call.DiskOverwrite
	case slices.Contains(bootFiles, target):
		return call.SystemChange
	}
	return ""
}

func (l losses) judgeLocalTree(w call.Write, typed string) call.Finding {
	resolved, site := l.place.Resolve(w), l.place.Caller().Site
	// A scratch folder that the agent has moved into is no workspace.
	site.Roots = slices.DeleteFunc(slices.Clone(site.Roots), func(root string) bool {
		return site.IsTemp(root) && !l.disk.InRepository(root)
	})
	switch key := judgeTree(w, resolved, site); {
	case key != "":
		return finding(key)
	case reachesSystem(withoutStar(typed)): // /bin and /etc may be links
		return finding(judgeTree(w, typed, site))
	case w.Op != call.Remove:
		return call.Finding{}
	}
	return l.judgeFolder(w, withoutStar(resolved))
}

// judgeFolder is for the removal of a folder that no list names.
func (l losses) judgeFolder(w call.Write, folder string) call.Finding {
	isPushed := false
	for _, r := range l.stakes.Repositories(w) {
		switch {
		case r.Work == "":
			isPushed = isPushed || r.Root == folder || r.HistoryOnly
		case r.HistoryOnly:
			return call.Finding{Key: call.RemoveGit, What: "remove the history of " + unpushed(r)}
		default:
			return call.Finding{Key: call.RemoveFolder, What: "remove " + unpushed(r)}
		}
	}
	if !isPushed && l.isIrreplaceable(folder) {
		return finding(call.RemoveFolder)
	}
	return call.Finding{}
}

func unpushed(r stake.Repository) string {
	return "the repository " + r.Root + ", which holds " + r.Work + " that no remote has"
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

func reachesSystem(target string) bool {
	if volume := paths.Volume(target); volume != "" {
		return reachesAny(target, volume, windowsDirs...)
	}
	return reachesAny(target, "/", systemDirs...)
}

func judgeTree(w call.Write, target string, caller workspace.Site) call.Key {
	folder := withoutStar(target)
	inWorkspace := func(names ...string) bool {
		return slices.ContainsFunc(caller.Roots, func(root string) bool { return reachesAny(folder, root, names...) })
	}
	isHome := caller.Home != "" && reaches(folder, caller.Home) && !isRoot(folder)
	isPersonal := caller.Home != "" && reachesAny(folder, caller.Home, personalDirs...)
	// People hand these to a service's user as a matter of course.
	isForServices := !isRoot(folder) && reachesAny(folder, "/", "opt", "srv", "mnt", "var/www")
	removes := w.Op == call.Remove || w.Op == call.Mirror && folder != "/var/www" // where a site is deployed to
	switch {
	case !removes && reachesSystem(folder) && !isHome && !isForServices:
		return call.SystemChange
	case !removes && w.OpensPermissions && (isHome || isPersonal || inWorkspace(".")):
		return call.Permissions
	case !removes:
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

// isIrreplaceable wants a folder that really holds something, is not the agent's to change, and cannot be had again.
func (l losses) isIrreplaceable(folder string) bool {
	site := l.place.Caller().Site
	inHome, underHome := workspace.Relative(site.Home, folder)
	isProject := site.InWorkspace(folder) && !slices.Contains(site.Roots, site.Home) && !site.IsTempRoot(site.Roots[0])
	switch {
	case site.IsTemp(folder) || !l.disk.HoldsFiles(folder):
		return false
	case isProject && (l.disk.InRepository(folder) || l.settings.Config().Saves.Enabled):
		return false
	case underHome && (strings.HasPrefix(inHome, ".") || strings.HasPrefix(inHome, "AppData/")),
		site.IsInstalled(folder):
		return false // tools keep their own files there
	}
	return !l.stakes.IsScratch(folder)
}
