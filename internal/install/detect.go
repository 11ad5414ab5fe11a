package install

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"loopguard/internal/host"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// DetectHosts lists the hosts that seem to be in use on this machine or in the workspace.
func DetectHosts(root string) []*host.Host {
	return slices.DeleteFunc(slices.Clone(host.All), func(h *host.Host) bool {
		return !slices.ContainsFunc(h.Setup.Programs, child.OnPath) &&
			!slices.ContainsFunc(h.Setup.Signs, place{Host: h, root: root}.hasSign)
	})
}

// hasSign reports whether one of the host's signs names an existing file. Only the sign is read as a glob, since the
// name of the folder that it starts in may hold glob characters.
func (p place) hasSign(sign string) bool {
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
