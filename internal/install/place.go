// Package install puts the hook and the skill into hosts, takes them out again, and checks them.
package install

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"loopguard/internal/host"
	"loopguard/internal/install/edit"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// place is one host at one level: a project's files, or the user's.
type place struct {
	*host.Host
	root string // the workspace
	user bool
}

func (p place) path(name string) string { return p.Setup.Path(p.root, name) }

// inHome reports whether the place is in the user's home, where a host with no project file always is.
func (p place) inHome() bool { return p.user || p.Setup.Project == "" }

// isUsers is also true of a project whose file is the user's: the home folder itself, or one with a link to it.
func (p place) isUsers() bool {
	return p.inHome() || workspace.Resolve(p.file()) == workspace.Resolve(place{p.Host, p.root, true}.file())
}

// file is the file, or for scripts the folder, to install into.
func (p place) file() string {
	usual := p.usualFile()
	for _, file := range p.atThisLevel(p.Setup.Preferred) {
		// A first hook in it would switch off those in the usual file.
		yields := p.Setup.YieldsIfEmpty && workspace.Exists(usual) && !p.definesHooks(file)
		if workspace.Exists(file) && !yields {
			return file
		}
	}
	return usual
}

func (p place) definesHooks(file string) bool {
	d, err := edit.ParseJSON(readText(file))
	return err == nil && len(hooksAt(d, []string{p.Setup.Root})) > 0
}

func (p place) atThisLevel(names []string) (files []string) {
	for _, name := range names {
		if strings.HasPrefix(name, "~/") == p.inHome() {
			files = append(files, p.path(name))
		}
	}
	return files
}

// unread lists the files that an install may have gone into, and that the host now passes over.
func (p place) unread() []string {
	files := append(p.atThisLevel(p.Setup.Preferred), p.usualFile())
	return slices.DeleteFunc(files, func(file string) bool { return file == p.file() })
}

// obsoleteTargets lists the files that the hook is no longer installed in, and that are only ever removed.
func (p place) obsoleteTargets() (targets []target) {
	for _, file := range p.atThisLevel(p.Setup.Obsolete) {
		targets = append(targets, target{path: file, editor: wholeFile{}, obsolete: true})
	}
	return targets
}

func (p place) usualFile() string {
	if p.inHome() {
		return p.path(p.Setup.User)
	}
	return p.path(p.Setup.Project)
}

// files lists every file from which the host reads hooks at this level.
func (p place) files() []string { return append([]string{p.file()}, p.atThisLevel(p.Setup.Also)...) }

// entries lists the hooks in one of its files. One that cannot be read runs none.
func (p place) entries(file string) []entry {
	entries, _ := hookTarget(p.Host, file, "").installed()
	return entries
}

func (p place) skillDir() string {
	if p.inHome() {
		return p.path(p.Setup.UserSkills)
	}
	return p.path(p.Setup.Skills)
}

// places lists the levels at which h can be installed.
func places(h *host.Host, root string) []place {
	project, user := place{h, root, false}, place{h, root, true}
	if project.isUsers() {
		return []place{user}
	}
	return []place{project, user}
}

// DetectHosts lists the hosts that seem to be in use on this machine or in the workspace.
func DetectHosts(root string) []*host.Host {
	return slices.DeleteFunc(slices.Clone(host.All), func(h *host.Host) bool {
		return !slices.ContainsFunc(h.Setup.Programs, child.OnPath) &&
			!slices.ContainsFunc(h.Setup.Signs, place{Host: h, root: root}.matches)
	})
}

// matches reports whether a sign names an existing file. Only the sign is a glob, not the folder that it starts in.
func (p place) matches(sign string) bool {
	if !strings.Contains(sign, "*") {
		return workspace.Exists(p.path(sign))
	}
	base := p.root
	if rest, ok := strings.CutPrefix(sign, "~/"); ok {
		base, sign = store.Home(), rest
	}
	found, _ := fs.Glob(os.DirFS(base), sign) // the patterns are ours, and valid
	return len(found) > 0
}

// ShortPath is a path as the user would type it in the workspace.
func ShortPath(root, path string) string {
	if name, ok := workspace.Relative(root, path); ok {
		return name
	}
	if name, ok := workspace.Relative(store.Home(), path); ok && store.Home() != "" {
		return "~/" + name
	}
	return path
}

// distrust says why the host would skip the hooks in file.
func (p place) distrust(file string, entries []entry) host.Obstacle {
	if p.Setup.Distrust == nil {
		return host.Obstacle{}
	}
	i := host.Installed{Root: p.root, User: p.user, File: file}
	i.Setting = func(key string) string {
		top, _ := edit.ParseYAML(readText(file)) // its entries were read from it
		return top.Get(key).String()
	}
	for _, e := range entries {
		i.Hooks = append(i.Hooks, e.Hook)
	}
	return p.Setup.Distrust(i)
}

func readText(path string) string {
	data, _ := store.ReadFile(path, maxSettings) // what cannot be read is empty
	return store.Text(data)
}
