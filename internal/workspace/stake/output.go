package stake

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/marker"
)

// This file knows what no one would miss: temporary files, logs and build output.

var (
	alwaysOutput = []string{
		"node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".next", ".nuxt",
		".svelte-kit", ".turbo", ".parcel-cache", "DerivedData", marker.Dir,
	}
	// anyonesNames are output only where something else says so too.
	anyonesNames = []string{
		"dist", "build", "_build", "out", "target", "bin", "obj", "pkg", "coverage", "htmlcov", "vendor", "deps",
		"venv", ".venv", ".cache", "cache", "tmp", "temp", ".tmp", "scratch", "logs", "log", ".build", ".output",
		".gradle", ".terraform", ".dart_tool", ".angular", ".vite", "Pods", "bower_components", "elm-stuff",
	}
	outputTags = []string{"CACHEDIR.TAG", "pyvenv.cfg"}
	manifests  = []string{
		"package.json", "go.mod", "Cargo.toml", "pyproject.toml", "setup.py", "requirements.txt", "Makefile",
		"CMakeLists.txt", "meson.build", "pom.xml", "build.gradle*", "Gemfile", "composer.json", "mix.exs",
		"pubspec.yaml", "Package.swift", "deno.json*", "*.csproj", "*.fsproj", "*.sln",
	}
	// toolsFolders are in the home folder, and their tools fill them again.
	toolsFolders = []string{
		".npm", ".nvm", ".yarn", ".pnpm-store", ".bun/install", ".gradle/wrapper", ".m2/repository", ".ivy2",
		".cargo/registry", ".cargo/git", ".rustup", ".pyenv/versions", ".rbenv/versions", ".nuget/packages",
		".sdkman/candidates", ".conda/pkgs", ".local/share/pnpm", ".local/share/uv", ".local/share/Trash", ".Trash",
		".vscode-server", "go/pkg", "Library/Caches", "Library/Logs",
	}
	leftoverEndings = []string{
		".log", ".tmp", ".temp", ".swp", ".swo", ".pid", ".pyc", ".pyo", ".o", ".class", ".tsbuildinfo",
		".DS_Store", "Thumbs.db", "nohup.out",
	}
)

// output is the verdict on one folder.
type output struct {
	is      bool
	tracked []string // the files in it that are source all the same
}

// IsScratch reports whether all that is at a resolved path is temporary or build output.
func (s *Survey) IsScratch(path string) bool {
	o := s.outputAt(path)
	return o.is && len(o.tracked) == 0
}

// outputAt judges a path by itself and by each folder above it, as far up as the workspace or the home folder.
func (s *Survey) outputAt(path string) output {
	base, isProject := s.baseOf(path)
	if !isProject && (s.site.IsTemp(path) || isKernels(path)) || workspace.Contains(store.StateDir(), path) {
		return output{is: true}
	}
	for _, dir := range slices.Backward(slices.Collect(workspace.Upward(path))) {
		if len(dir) <= len(base) {
			continue
		}
		if filepath.Base(dir) == ".git" {
			return output{is: filepath.Ext(path) == ".lock"}
		}
		if o := s.output(dir); o.is {
			isElsewhere := func(file string) bool { return !workspace.Contains(path, file) }
			return output{true, slices.DeleteFunc(slices.Clone(o.tracked), isElsewhere)}
		}
	}
	return output{}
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
func (s *Survey) output(dir string) output {
	o, known := s.outputs[dir]
	if !known {
		o = s.judge(dir)
		s.outputs[dir] = o
	}
	return o
}

func (s *Survey) judge(dir string) output {
	name := filepath.Base(dir)
	has := func(name string) bool { return workspace.Exists(filepath.Join(dir, name)) }
	info, err := os.Lstat(dir)
	switch {
	case err != nil: // the call itself will make it
		return output{is: slices.Contains(alwaysOutput, name) || slices.Contains(anyonesNames, name)}
	case !info.IsDir() || slices.Contains(s.site.Roots, dir):
		return output{}
	case slices.Contains(alwaysOutput, name), s.isTools(dir), dir == store.StateDir():
		return output{is: true}
	case slices.ContainsFunc(outputTags, has):
		return output{is: !has(".git")}
	case !slices.Contains(anyonesNames, name) || has(".git"):
		return output{}
	}
	if root, inRepository := workspace.GitRoot(dir); inRepository {
		return s.whetherIgnored(root, dir)
	}
	return output{is: filepath.Dir(dir) != s.site.Home && hasManifest(filepath.Dir(dir))}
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

func hasManifest(dir string) bool {
	entries, _ := os.ReadDir(dir) // without them, nothing says that it is a project
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return slices.ContainsFunc(manifests, func(m string) bool { return workspace.GlobMatches(m, entry.Name()) })
	})
}

// isLeftover reports whether a file's name marks it as a log, or as temporary.
func isLeftover(path string) bool {
	if unrotated := strings.TrimRight(path, "0123456789"); strings.HasSuffix(unrotated, ".log.") {
		return true
	}
	return slices.ContainsFunc(leftoverEndings, func(ending string) bool { return strings.HasSuffix(path, ending) })
}
