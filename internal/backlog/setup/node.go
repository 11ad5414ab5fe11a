package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/workspace"
)

const (
	nodeModules = "node_modules"
	npmOptions  = " --prefer-offline --no-audit --no-fund"
)

var nodeFiles = []string{"package.json", "pnpm-workspace.yaml", ".npmrc", ".yarnrc", ".yarnrc.yml"}

// nodeManagers has npm last, because a stray "npm install" leaves its lockfile in the projects of the others.
var nodeManagers = []manager{
	{"pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile --prefer-offline", nodeFiles, nodeModules},
	{"yarn", "yarn.lock", "yarn install --frozen-lockfile", nodeFiles, nodeModules},
	{"bun", "bun.lock", "bun install --frozen-lockfile", nodeFiles, nodeModules},
	{"bun", "bun.lockb", "bun install --frozen-lockfile", nodeFiles, nodeModules},
	{"npm", "package-lock.json", "npm ci" + npmOptions, nodeFiles, nodeModules},
	{"npm", "npm-shrinkwrap.json", "npm ci" + npmOptions, nodeFiles, nodeModules},
}

func (t trees) nodeSteps() []step {
	var steps []step
	isInWorkspace := false // the install of a folder above covers the packages below it
	for _, folder := range t.folders() {
		if !has(folder, "package.json") {
			continue
		}
		manifest := gjson.Parse(read(folder, "package.json"))
		isWorkspace := manifest.Get("workspaces").Exists() || has(folder, "pnpm-workspace.yaml")
		m, found := t.lockedNodeManager(folder, manifest)
		if !found && !isInWorkspace && (isWorkspace || hasDependencies(manifest)) {
			m = locklessNodeManager(manifest)
			found = t.needs(m, folder)
		}
		if !found {
			continue
		}
		s := m.stepIn(folder)
		if isWorkspace {
			s.inputs = append(s.inputs, memberManifests(folder, "package.json")...)
			isInWorkspace = true
		}
		steps = append(steps, s)
	}
	return steps
}

// lockedNodeManager returns the manager whose lockfile is in a folder. If the manifest names a manager, the lockfiles
// of the others do not count.
func (t trees) lockedNodeManager(folder string, manifest gjson.Result) (manager, bool) {
	named := namedManager(manifest)
	isAnother := func(m manager) bool { return named != "" && m.program != named }
	m, found := t.pick(slices.DeleteFunc(slices.Clone(nodeManagers), isAnother), folder)
	if m.program == "yarn" && strings.Contains(read(folder, m.lockfile), "\n__metadata:") { // Yarn 2 or later
		m.command = "yarn install --immutable"
	}
	return m, found
}

// locklessNodeManager returns the manager for a project that has no lockfile, with a command that writes none.
func locklessNodeManager(manifest gjson.Result) manager {
	m := manager{program: namedManager(manifest), reads: nodeFiles, output: nodeModules}
	switch {
	case m.program == "pnpm":
		m.command = "pnpm install --no-lockfile --prefer-offline"
	case m.program == "bun":
		m.command = "bun install --no-save"
	case strings.HasPrefix(manifest.Get("packageManager").String(), "yarn@1."):
		m.command = "yarn install --no-lockfile"
	default:
		m.program, m.command = "npm", "npm install --no-package-lock"+npmOptions
	}
	return m
}

func namedManager(manifest gjson.Result) string {
	name, _, _ := strings.Cut(manifest.Get("packageManager").String(), "@")
	return name
}

func hasDependencies(manifest gjson.Result) bool {
	kinds := []string{"dependencies", "devDependencies", "optionalDependencies"}
	return slices.ContainsFunc(kinds, func(kind string) bool { return len(manifest.Get(kind).Map()) > 0 })
}

// isolateNode keeps node_modules out of commits, and mends the links in a copy of the user's node_modules, such as
// .worktreeinclude makes.
func (t trees) isolateNode() error {
	for _, folder := range t.folders() {
		if !has(folder, "package.json") {
			continue
		}
		modules := filepath.Join(folder, nodeModules)
		if err := t.relinkModules(modules); err != nil {
			return err
		}
		if t.excludes(nodeModules+"/") || t.isTracked(modules) {
			continue
		}
		if err := t.exclude(nodeModules + "/"); err != nil {
			return err
		}
	}
	return nil
}

// relinkModules makes each package that is a link into the user's tree a link into the checkout. If modules itself is
// such a link, it is removed: "npm ci" would follow it, and empty the user's folder.
func (t trees) relinkModules(modules string) error {
	if _, isUsers := t.inCheckout(modules); isUsers {
		return t.removeUntracked(modules)
	}
	entries, _ := os.ReadDir(modules) // Before the first set-up there is no such folder.
	for _, entry := range entries {
		path := filepath.Join(modules, entry.Name())
		var err error
		switch {
		case entry.Type()&os.ModeSymlink != 0:
			if own, isUsers := t.inCheckout(path); isUsers && own != path {
				err = workspace.PutLink(path, own)
			} else if isUsers {
				err = t.removeUntracked(path)
			}
		case strings.HasPrefix(entry.Name(), "@") || entry.Name() == ".bin":
			err = t.relinkModules(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
