//go:build projects

package projects

import (
	"path/filepath"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// newNodeWorld returns a workspace whose test imports its package "cart" by name, and so through a link. The package
// "left" lies in vendor as a tarball, for a task to add.
func newNodeWorld(t *testing.T, programs ...string) *kit.World {
	w := newWorld(t, append(programs, "npm", "npx")...).With(
		"npm_config_offline=true", "npm_config_update_notifier=false", "npm_config_cache="+tools+"/npm-cache",
	)
	w.Write("~/left/package.json", `{"name": "left", "version": "1.0.0"}`)
	w.Write("~/left/index.js", "exports.pad = (text) => ' ' + text;\n")
	w.Write("packages/cart/package.json", `{"name": "cart", "version": "1.0.0"}`)
	w.Write("packages/cart/index.js", "exports.total = (a, b) => a + b;\n")
	w.Write("test/total.test.js", "require('assert').equal(require('cart').total(1, 2), 3);\n")
	sh(w, "mkdir vendor; cd vendor; npm pack --silent ~/left")
	return w
}

// nodeProject returns the tasks that are the same for each package manager.
func nodeProject(add, install string) project {
	return project{
		good: `echo 'exports.double = (a) => 2 * a;' >>packages/cart/index.js
			echo "require('assert').equal(require('cart').double(2), 4);" >test/double.test.js`,
		breaking:      `echo 'exports.total = (a, b) => a - b;' >>packages/cart/index.js`,
		addDependency: add + " ./vendor/left-1.0.0.tgz",
		useDependency: `echo "require('assert').equal(require('left').pad('a'), ' a');" >test/pad.test.js`,
		stranger:      install,
		landed:        "node test/double.test.js; node test/pad.test.js",
	}
}

func TestNpmWithHuskyLintStagedAndCommitlint(t *testing.T) {
	w := newNodeWorld(t)
	w.Write(".gitignore", "node_modules\n")
	w.Write(".husky/pre-commit", "lint-staged\n")
	w.Write(".husky/commit-msg", "commitlint --edit \"$1\"\n")
	w.Write(".commitlintrc.json", `{"extends": ["@commitlint/config-conventional"]}`)
	w.Write(".lintstagedrc.json", `{"test/*.js": "node format.js"}`)
	w.Write("format.js", `const fs = require('fs');
		for (const file of process.argv.slice(2)) fs.appendFileSync(file, '// formatted\n');`)
	sh(w.With("HOOKS="+tools+"/hooks"), `cp "$HOOKS/package.json" "$HOOKS/package-lock.json" .
		npm pkg set name=shop 'workspaces[]=packages/*' scripts.prepare=husky 'scripts.test=node --test test/*.js'
		npm install --no-audit --no-fund; git add .; git commit -qm 'chore: start'`)

	p := nodeProject("npm install --no-audit --no-fund", "npm ci --no-audit --no-fund; npm test")
	// The first task gives a subject only when commitlint has refused its title.
	p.good = `if [ $LOOPGUARD_ROUND = 1 ]; then ` + p.good + `; else echo 'COMMIT: feat: double a number'; fi`
	p.breaking += "; echo 'COMMIT: fix: subtract'"
	p.addDependency += "; echo 'COMMIT: build: add left'"
	p.useDependency += "; echo 'COMMIT: test: pad a text'"
	p.landed += "; grep formatted test/double.test.js; grep formatted test/pad.test.js"
	branch := p.run(w, w)

	kit.Contains(t, w.Read("~/prompts1"), "type may not be empty")
	subjects := w.Git("log", "--format=%s", "HEAD.."+branch)
	kit.Contains(t, subjects, "feat: double a number\n", "build: add left\n", "test: pad a text\n")
}

// This project does not ignore node_modules, and the user's own is on PATH and NODE_PATH.
func TestPnpm(t *testing.T) {
	w := newNodeWorld(t, filepath.Join(tools, "pnpm/node_modules/.bin/pnpm"))
	w.Write("pnpm-workspace.yaml", "packages: [packages/*]\n")
	w.Write("package.json",
		`{"name": "shop", "scripts": {"test": "node --test test/*.js"}, "dependencies": {"cart": "workspace:*"}}`)
	sh(w, `pnpm install; git add . ':!node_modules'; git commit -qm start`)
	user := withOnPath(w, w.Path("node_modules/.bin")).With("NODE_PATH=" + w.Path("node_modules"))
	nodeProject("pnpm add --workspace-root", "pnpm install --frozen-lockfile; pnpm test").run(user, w)
}

// withOnPath returns the world with a folder at the front of its PATH.
func withOnPath(w *kit.World, folder string) *kit.World {
	return w.With("PATH=" + folder + ":" + strings.TrimSpace(sh(w, `echo "$PATH"`)))
}
