// Package install puts the hook and the skill into hosts, takes them out again, and checks them.
package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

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

// path makes one of the host's paths absolute.
func (p place) path(name string) string {
	s := &p.Setup
	if dir := os.Getenv(s.HomeVariable); s.HomeVariable != "" && dir != "" {
		if rest, ok := strings.CutPrefix(name, s.HomeDir); ok {
			name = dir + rest
		}
	}
	return filepath.Clean(workspace.Join(p.root, name))
}

// inHome reports whether the place is in the user's home, where a host with no project file always is.
func (p place) inHome() bool { return p.user || p.Setup.Project == "" }

// file is the file, or for scripts the folder, to install into.
func (p place) file() string {
	path := p.usualFile()
	other := filepath.Join(filepath.Dir(path), p.Setup.Preferred)
	if p.Setup.Preferred != "" && workspace.Exists(other) {
		return other
	}
	return path
}

func (p place) usualFile() string {
	if p.inHome() {
		return p.path(p.Setup.User)
	}
	return p.path(p.Setup.Project)
}

// files lists every file from which the host reads hooks at this level.
func (p place) files() []string {
	files := []string{p.file()}
	for _, name := range p.Setup.Also {
		if strings.HasPrefix(name, "~/") == p.inHome() {
			files = append(files, p.path(name))
		}
	}
	return files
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
	if project.file() == user.file() {
		return []place{user}
	}
	return []place{project, user}
}

// Found lists the hosts that seem to be in use on this machine or in the workspace.
func Found(root string) []*host.Host {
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

// Short is a path as the user would type it in the workspace.
func Short(root, path string) string {
	if name, ok := workspace.Relative(root, path); ok {
		return name
	}
	if name, ok := workspace.Relative(store.Home(), path); ok && store.Home() != "" {
		return "~/" + name
	}
	return path
}

// distrust says why the host would skip the hooks in file, or is "" if it would run them.
func (p place) distrust(file string, entries []entry) string {
	if p.Setup.Distrust == nil {
		return ""
	}
	i := host.Installed{Root: p.root, User: p.user, File: file, Text: p.text, JSON: p.json}
	i.Setting = func(key string) string {
		top, _ := edit.ParseYAML(p.text(file)) // its entries were read from it
		return top.Get(key).String()
	}
	for _, e := range entries {
		e.Standard = e.Command == hookLine(p.Host, "") || e.Command == hookLine(p.Host, e.program)
		i.Hooks = append(i.Hooks, e.Hook)
	}
	return p.Setup.Distrust(i)
}

func (p place) text(name string) string {
	data, _ := store.ReadFile(p.path(name), maxSettings) // what cannot be read is empty
	return store.Text(data)
}

func (p place) json(name string) gjson.Result {
	d, err := edit.ParseJSON(p.text(name))
	if err != nil {
		return gjson.Result{}
	}
	return gjson.Parse(d.Plain())
}
