package stake

import (
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace/git"
)

// GoesToTrunk reports whether a push would overwrite a remote's main branch: one with a usual name, or the remote's
// default. Where git gives no answer, the push fails too.
func (s *Survey) GoesToTrunk(lease call.Lease) bool {
	g := git.In(s.ctx, lease.Repo)
	if remotes, _ := g.Text("remote"); remotes == "" {
		return false
	}
	branch := strings.TrimPrefix(lease.Branch, "refs/heads/")
	if branch == "" {
		branch, _ = g.Text("branch", "--show-current")
	}
	if lease.ToUpstream {
		if upstream, _ := g.Text("config", "--get", "branch."+branch+".merge"); upstream != "" {
			branch = strings.TrimPrefix(upstream, "refs/heads/")
		}
	}
	defaults, _ := g.Lines("for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD")
	return call.IsTrunk(branch) || branch != "" && slices.Contains(defaults, branch)
}
