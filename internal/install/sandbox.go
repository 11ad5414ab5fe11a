package install

import (
	"slices"
	"strconv"

	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/host/settings"
	"loopguard/internal/install/edit"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// Copilot runs the hook inside its sandbox, where the hook finds neither its binary nor the user's config, and where
// what it saves is thrown away. A flag can switch that sandbox on, so every install for the user lets those paths in.

// grant is one path in one of the lists of a sandbox's policy.
type grant struct{ list, path string }

const (
	readable = "readonlyPaths"
	writable = "readwritePaths"
)

// sandboxPolicy is the editor of the settings that say what a host's sandbox may reach.
type sandboxPolicy struct{ grants []grant }

// sandboxTargets returns the user's settings of the host's sandbox, if the hook runs inside that. binary may be "".
func (p place) sandboxTargets(binary string) []target {
	if p.Setup.SandboxSettings == "" || !p.inHome() {
		return nil
	}
	grants := []grant{{writable, store.StateDir()}, {readable, store.ConfigDir()}}
	grants = append(grants, grant{readable, p.path(p.Setup.Transcripts)})
	linked := workspace.Resolve(config.UserFile())
	if !workspace.Contains(workspace.Resolve(store.ConfigDir()), linked) {
		grants = append(grants, grant{readable, linked})
	}
	if binary != "" {
		grants = append(grants, grant{readable, binary})
	}
	return []target{{path: p.path(p.Setup.SandboxSettings), editor: sandboxPolicy{grants}}}
}

// installedBinary returns the path that the hook's line holds, or "" if there is none.
func (p place) installedBinary() string {
	for _, e := range p.entries(p.hookFile()) {
		if e.Standard && e.program != "loopguard" {
			return e.program
		}
	}
	return ""
}

func (g grant) listPath() []string { return []string{"sandbox", "userPolicy", "filesystem", g.list} }

// indexIn returns the grant's place in its list, or -1.
func (g grant) indexIn(d *edit.JSON) int {
	return slices.IndexFunc(d.Keys(g.listPath()...), func(i string) bool { return d.String(g.listPath(), i) == g.path })
}

func (sandboxPolicy) entries(string) ([]entry, error) { return nil, nil }

func (s sandboxPolicy) add(source string, _ bool) (string, error) {
	d, err := edit.ParseJSON(source)
	if err != nil {
		return "", err
	}
	for _, g := range s.grants {
		if g.indexIn(d) >= 0 {
			continue
		}
		list := g.listPath()
		for depth := 1; depth < len(list); depth++ {
			if err := d.Ensure(list[:depth], "{}"); err != nil {
				return "", err
			}
		}
		if err := d.Ensure(list, "[]"); err != nil {
			return "", err
		}
		d.Add(list, "", text.Quote(g.path))
	}
	return d.Text, d.Err
}

func (s sandboxPolicy) remove(source, _ string) (string, error) {
	d, err := edit.ParseJSON(source)
	if err != nil {
		return "", err
	}
	before := d.Text
	for _, g := range s.grants {
		if i := g.indexIn(d); i >= 0 {
			// The lists and objects that hold nothing else go too.
			path := append(g.listPath(), strconv.Itoa(i))
			for len(path) > 1 && len(d.Keys(path[:len(path)-1]...)) == 1 {
				path = path[:len(path)-1]
			}
			d.Remove(path...)
		}
	}
	switch {
	case d.Text == before:
		return source, nil
	case len(d.Keys()) == 0 && !d.HasComment():
		return "", nil
	}
	return d.Text, d.Err
}

// checkSandbox reports a sandbox that would keep the hook from its files. That is broken once the sandbox is on.
func (d *doctor) checkSandbox(h *host.Host) {
	p := place{h, d.root, true}
	for _, t := range p.sandboxTargets(p.installedBinary()) {
		if changes, err := (Options{}).planInstall(t); err == nil && changes == nil {
			continue
		}
		level, when := Note, "with --sandbox"
		if settings.Read(t.path).Get("sandbox.enabled").Bool() {
			level, when = Broken, "its sandbox is on, and there"
		}
		d.add(level, h.Name, when+" the hook cannot reach its rules or keep a save", p.installCommand())
	}
}
