// Package output knows what no one would miss: dependencies, caches, build output and logs. Saves and checkpoints
// both leave those out, so the lists stand here alone.
package output

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/ignore"
)

var (
	// toolsNames are folders that only a tool would make.
	toolsNames = []string{
		"node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".next", ".nuxt",
		".svelte-kit", ".turbo", ".parcel-cache", "DerivedData", ".mam", ".nyc_output", ".nox", ".eggs",
		".docusaurus", ".astro", ".sass-cache", ".tap",
	}
	// commonNames are folders that a person might make too, so they are output only where something else says so.
	commonNames = []string{
		"dist", "build", "_build", "out", "target", "bin", "obj", "pkg", "coverage", "htmlcov", "vendor", "deps",
		"venv", ".venv", ".cache", "cache", "tmp", "temp", ".tmp", "scratch", "logs", "log", ".build", ".output",
		".gradle", ".terraform", ".dart_tool", ".angular", ".vite", "Pods", "bower_components", "elm-stuff",
	}
	// tags are files by which a tool marks a folder as its own.
	tags      = []string{"CACHEDIR.TAG", "pyvenv.cfg"}
	manifests = []string{
		"package.json", "go.mod", "Cargo.toml", "pyproject.toml", "setup.py", "requirements.txt", "Makefile",
		"CMakeLists.txt", "meson.build", "pom.xml", "build.gradle*", "Gemfile", "composer.json", "mix.exs",
		"pubspec.yaml", "Package.swift", "deno.json*", "*.csproj", "*.fsproj", "*.sln",
	}
	leftoverEndings = []string{
		".log", ".tmp", ".temp", ".swp", ".swo", ".pid", ".pyc", ".pyo", ".o", ".class", ".tsbuildinfo",
		".DS_Store", "Thumbs.db", "nohup.out",
	}
)

// IsToolsName reports whether a folder of that name is output wherever it is.
func IsToolsName(name string) bool { return slices.Contains(toolsNames, name) }

// IsCommonName reports whether a folder of that name is often output, but may be a person's.
func IsCommonName(name string) bool { return slices.Contains(commonNames, name) }

// IsFolder reports whether the folder dir is output, apart from any files in it that git tracks. holds reports whether
// a name is in the folder. rules returns the ignore rules inside it, and is called only if they matter.
func IsFolder(dir string, holds func(name string) bool, rules func() ignore.Folder) bool {
	name := filepath.Base(dir)
	switch {
	case IsToolsName(name):
		return true
	case slices.ContainsFunc(tags, holds):
		return !holds(".git")
	case !IsCommonName(name) || holds(".git"):
		return false
	}
	if inside := rules(); inside.InRepository() {
		return inside.IsSingledOut()
	}
	if name == "pkg" || name == "bin" { // They hold source so often that only git's rules can say otherwise.
		return false
	}
	parent := filepath.Dir(dir)
	return parent != workspace.Resolve(store.Home()) && hasManifest(parent)
}

func hasManifest(dir string) bool {
	entries, _ := os.ReadDir(dir) // Without them, nothing says that the folder is a project.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return slices.ContainsFunc(manifests, func(m string) bool { return workspace.GlobMatches(m, entry.Name()) })
	})
}

// IsLeftover reports whether a file's name marks it as a log, or as temporary.
func IsLeftover(path string) bool {
	if unrotated := strings.TrimRight(path, "0123456789"); strings.HasSuffix(unrotated, ".log.") {
		return true
	}
	return slices.ContainsFunc(leftoverEndings, func(ending string) bool { return strings.HasSuffix(path, ending) })
}
