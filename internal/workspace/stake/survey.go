// Package stake finds out what a call would really destroy, from the disk and from git. It changes nothing.
package stake

import (
	"context"
	"path/filepath"

	"loopguard/internal/call"
	"loopguard/internal/history/blob"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/ignore"
)

// Survey answers for one call, and asks git nothing twice.
type Survey struct {
	// Checkout and Origin are set for a call in a task of a backlog: the task's checkout, and the user's workspace.
	Checkout, Origin string

	site    workspace.Site
	ctx     context.Context // for git
	walking context.Context // for the disk

	outputs   map[string]verdict
	discarded map[*call.Discard]discarded
	// These three are by folder.
	rules         map[string]ignore.Folder
	roots         map[string]string
	doomedObjects map[string]bool
	// These two are by the root of a repository.
	trees   map[string]map[string]blob.ID
	gitDirs map[string]string
}

// New begins a survey, which gives up on git when asking ends, and on the disk when walking does.
func New(asking, walking context.Context, site workspace.Site) *Survey {
	return &Survey{
		site: site, ctx: asking, walking: walking,
		outputs: map[string]verdict{}, discarded: map[*call.Discard]discarded{},
		rules: map[string]ignore.Folder{}, roots: map[string]string{}, doomedObjects: map[string]bool{},
		trees: map[string]map[string]blob.ID{}, gitDirs: map[string]string{},
	}
}

// rulesIn returns the ignore rules that hold in a resolved folder.
func (s *Survey) rulesIn(dir string) ignore.Folder {
	rules, isKnown := s.rules[dir]
	if isKnown {
		return rules
	}
	if root, _ := workspace.GitRoot(dir); root == "" || root == dir {
		rules = ignore.Top(s.ctx, dir)
	} else {
		rules = s.rulesIn(filepath.Dir(dir)).Below(dir)
	}
	s.rules[dir] = rules
	return rules
}

// IsIgnored reports whether git ignores the file at a resolved path.
func (s *Survey) IsIgnored(path string) bool {
	return s.rulesIn(filepath.Dir(path)).Ignores(filepath.Base(path), false)
}
