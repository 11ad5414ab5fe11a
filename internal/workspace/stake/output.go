package stake

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/ignore"
	"loopguard/internal/workspace/output"
)

// This file finds the places that no one would miss: temporary folders, tools' caches and build output.

var (
	// toolsFolders are in the home folder, and their tools fill them again.
	toolsFolders = []string{
		".npm", ".nvm", ".yarn", ".pnpm-store", ".bun/install", ".gradle/wrapper", ".m2/repository", ".ivy2",
		".cargo/registry", ".cargo/git", ".rustup", ".pyenv/versions", ".rbenv/versions", ".nuget/packages",
		".sdkman/candidates", ".conda/pkgs", ".local/share/pnpm", ".local/share/uv", ".local/share/Trash", ".Trash",
		".vscode-server", "go/pkg", "Library/Caches", "Library/Logs",
	}
)

// verdict says whether a folder is output.
type verdict struct {
	is      bool
	tracked []string // the files in it that are source all the same
}

// IsScratch reports whether all that is at a resolved path is temporary or build output.
func (s *Survey) IsScratch(path string) bool {
	o := s.outputAt(path)
	return o.is && len(o.tracked) == 0
}

// IsSource reports whether a resolved path is neither ignored by git nor something that a build leaves. What is
// missing, or is named by a glob, may be a file or a folder.
func (s *Survey) IsSource(path string) bool {
	if slices.Contains(s.site.Roots, path) {
		return true
	}
	isIgnored := s.IsIgnored(path) || s.rulesIn(filepath.Dir(path)).Ignores(filepath.Base(path), true)
	return !isIgnored && !output.IsLeftover(path) && !s.IsScratch(path)
}

// outputAt judges a path by itself and by each folder above it, as far up as the workspace or the home folder.
func (s *Survey) outputAt(path string) verdict {
	base, isProject := s.baseOf(path)
	if !isProject && (s.site.IsTemp(path) || isKernels(path)) || workspace.Contains(store.StateDir(), path) {
		return verdict{is: true}
	}
	for _, dir := range slices.Backward(slices.Collect(workspace.Upward(path))) {
		if len(dir) <= len(base) {
			continue
		}
		if filepath.Base(dir) == ".git" {
			return verdict{is: filepath.Ext(path) == ".lock"}
		}
		if o := s.output(dir); o.is {
			isElsewhere := func(file string) bool { return !workspace.Contains(path, file) }
			return verdict{true, slices.DeleteFunc(slices.Clone(o.tracked), isElsewhere)}
		}
	}
	return verdict{}
}

func (s *Survey) baseOf(path string) (base string, isProject bool) {
	for _, root := range s.site.Roots {
		if workspace.Contains(root, path) && !s.site.IsTempRoot(root) && root != s.site.Home {
			return root, true
		}
	}
	if workspace.Contains(s.site.Home, path) {
		return s.site.Home, false
	}
	return "", false
}

func isKernels(path string) bool {
	isIn := func(dir string) bool { return workspace.Contains(dir, path) }
	return slices.ContainsFunc([]string{"/proc", "/sys", "/dev"}, isIn)
}

// output judges one folder, whatever is above it.
func (s *Survey) output(dir string) verdict {
	o, known := s.outputs[dir]
	if !known {
		o = s.judge(dir)
		s.outputs[dir] = o
	}
	return o
}

func (s *Survey) judge(dir string) verdict {
	name := filepath.Base(dir)
	holds := func(name string) bool { return workspace.Exists(filepath.Join(dir, name)) }
	info, err := os.Lstat(dir)
	switch {
	case err != nil: // The call itself will make it.
		return verdict{is: output.IsToolsName(name) || output.IsCommonName(name)}
	case !info.IsDir() || slices.Contains(s.site.Roots, dir):
		return verdict{}
	case output.IsToolsName(name), s.isTools(dir), dir == store.StateDir():
		return verdict{is: true}
	case !output.IsFolder(dir, holds, func() ignore.Folder { return s.rulesIn(dir) }):
		return verdict{}
	case s.rulesIn(filepath.Dir(dir)).Tracks(name):
		return verdict{is: true, tracked: s.names(dir, dir, nil, "ls-files", "-z")}
	}
	return verdict{is: true}
}

// isTools reports whether a folder in the home folder is a tool's cache.
func (s *Survey) isTools(dir string) bool {
	name, inHome := workspace.Relative(s.site.Home, dir)
	if !inHome {
		return false
	}
	_, inProject := s.baseOf(dir)
	last := strings.ToLower(filepath.Base(dir))
	isCache := strings.HasSuffix(last, "cache") || slices.Contains([]string{"caches", "tmp", "logs", "log"}, last)
	return slices.Contains(toolsFolders, name) || strings.HasPrefix(name, ".") && isCache && !inProject
}
