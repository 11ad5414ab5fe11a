package install

import (
	"slices"
	"strings"

	"loopguard/internal/host"
	"loopguard/internal/host/settings"
	"loopguard/internal/install/edit"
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

// isUserLevel reports whether the hook file is the one that applies to all of the user's projects. A project's is too,
// if the project is the home folder or links to the file.
func (p place) isUserLevel() bool {
	return p.inHome() || workspace.Resolve(p.hookFile()) == workspace.Resolve(place{p.Host, p.root, true}.hookFile())
}

// installCommand returns the command that installs the hook in this place.
func (p place) installCommand() string {
	if p.inHome() {
		return "loopguard install --host " + p.Name
	}
	return "loopguard install --host " + p.Name + " --project"
}

// hookFile returns the file to install into: a preferred one if the host would read that, and else the usual one.
func (p place) hookFile() string {
	usual := p.usualFile()
	for _, file := range p.atThisLevel(p.Setup.Preferred) {
		// A first hook in the preferred file would switch off the hooks in the usual one.
		yields := p.Setup.YieldsIfEmpty && workspace.Exists(usual) && !p.definesHooks(file)
		if workspace.Exists(file) && !yields {
			return file
		}
	}
	return usual
}

// definesHooks reports whether a JSON file has any hook, loopguard's or another's.
func (p place) definesHooks(file string) bool {
	d, err := edit.ParseJSON(settings.ReadText(file))
	return err == nil && len(hooksUnder(d, []string{p.Setup.Root})) > 0
}

// atThisLevel returns the absolute paths of those names that are the user's, or the project's, as p is.
func (p place) atThisLevel(names []string) (files []string) {
	for _, name := range names {
		if strings.HasPrefix(name, "~/") == p.inHome() {
			files = append(files, p.path(name))
		}
	}
	return files
}

// ignoredFiles lists the files that an install may have gone into, and that the host now passes over.
func (p place) ignoredFiles() []string {
	files := append(p.atThisLevel(p.Setup.Preferred), p.usualFile())
	return slices.DeleteFunc(files, func(file string) bool { return file == p.hookFile() })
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
func (p place) files() []string {
	return append([]string{p.hookFile()}, p.atThisLevel(p.Setup.Also)...)
}

// entries lists the hooks in file that run loopguard. A file that cannot be read has none.
func (p place) entries(file string) []entry {
	entries, _ := hookTarget(p.Host, file, "").readEntries()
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
	if project.isUserLevel() {
		return []place{user}
	}
	return []place{project, user}
}

// ShortPath returns a path as the user would type it in the workspace root.
func ShortPath(root, path string) string {
	if name, ok := workspace.Relative(root, path); ok {
		return name
	}
	if name, ok := workspace.Relative(store.Home(), path); ok && store.Home() != "" {
		return "~/" + name
	}
	return path
}

// obstacle says why the host would skip the entries in file. Its Why is "" if the host would run them.
func (p place) obstacle(file string, entries []entry) host.Obstacle {
	if p.Setup.Distrust == nil {
		return host.Obstacle{}
	}
	i := host.Installed{Root: p.root, User: p.user, File: file}
	for _, e := range entries {
		i.Hooks = append(i.Hooks, e.Hook)
	}
	return p.Setup.Distrust(i)
}
