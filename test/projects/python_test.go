//go:build projects

package projects

import (
	"path/filepath"
	"testing"

	"loopguard/test/kit"
)

var python = filepath.Join(tools, "python/bin/python")

// newPythonWorld returns a project whose package is in src, and so can be imported only when it is installed. Nothing
// in it is ignored.
func newPythonWorld(t *testing.T, pyproject string, programs ...string) *kit.World {
	w := newWorld(t, append(programs, python)...)
	w.Write("pyproject.toml", `[project]
name = "shop"
version = "1.0"
requires-python = ">=3.12"
dependencies = []

[project.scripts]
shop = "shop:main"

[tool.pytest.ini_options]
testpaths = ["tests"]
`+pyproject)
	w.Write("src/shop/__init__.py", "def total(a, b): return a + b\ndef main(): print(total(1, 2))\n")
	w.Write("tests/test_total.py", `import os, subprocess, sys
def test_total(): assert subprocess.check_output([os.path.dirname(sys.executable) + "/shop"]) == b"3\n"
`)
	return w
}

// pythonProject returns the tasks that are the same for each installer. The good task fails if verify imports the
// user's tree, and the breaking task then passes.
func pythonProject() project {
	return project{
		good: `echo 'def double(a): return 2 * a' >>src/shop/__init__.py
			printf 'import shop\ndef test_double(): assert shop.double(2) == 4\n' >tests/test_double.py`,
		breaking: `echo 'def total(a, b): return a - b' >>src/shop/__init__.py`,
		useDependency: `printf 'import colorama\ndef test_color(): assert colorama.Fore.RED\n' >tests/test_color.py
			python -c 'import colorama'`,
		landed: ".venv/bin/pytest tests/test_double.py tests/test_color.py",
	}
}

// activated returns the world as it is after ". .venv/bin/activate".
func activated(w *kit.World) *kit.World {
	return withOnPath(w, w.Path(".venv/bin")).With("VIRTUAL_ENV=" + w.Path(".venv"))
}

func TestAVenvWithAnEditableInstall(t *testing.T) {
	t.Parallel()
	const setuptools = "[build-system]\nrequires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'\n"
	for style, layout := range map[string]string{
		"a path":   "",
		"a finder": "[tool.setuptools]\npackages = ['shop']\npackage-dir = {shop = 'src/shop'}\n",
	} {
		t.Run(style, func(t *testing.T) {
			w := newPythonWorld(t, setuptools+layout).
				With("PIP_NO_INDEX=1", "PIP_FIND_LINKS="+tools+"/wheels", "PIP_DISABLE_PIP_VERSION_CHECK=1")
			const install = "python -m venv .venv; .venv/bin/pip install -q --no-compile pytest -e ."
			sh(w, "git add .; git commit -qm start; "+install)
			if isFinder := sh(w, "find .venv -name '__editable__*finder.py'") != ""; isFinder != (layout != "") {
				t.Fatalf("setuptools has not made %s", style)
			}
			p := pythonProject()
			p.good += "\npytest -q; pip uninstall -qy pytest; pip install -q --force-reinstall iniconfig"
			p.addDependency = `sed -i 's/^dependencies = .*/dependencies = ["colorama"]/' pyproject.toml
				pip install -qe .`
			p.stranger = install + "; .venv/bin/pytest"
			p.run(activated(w), w)
		})
	}
}

func TestUv(t *testing.T) {
	w := newPythonWorld(t, `[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[dependency-groups]
dev = ["pytest"]

[tool.uv]
no-index = true
find-links = ["vendor"]
environments = ["sys_platform != 'win32'"]
`, filepath.Join(tools, "python/bin/uv")).With("UV_OFFLINE=1", "UV_PYTHON_DOWNLOADS=never")
	w.Run("cp", "-R", tools+"/wheels", "vendor").Want(0)
	sh(w, "uv sync; git add .; git commit -qm start")
	p := pythonProject()
	p.good += "\nuv sync --reinstall; uv run pytest -q"
	p.addDependency = "uv add colorama"
	p.stranger = "uv run --locked pytest"
	p.run(activated(w), w)
}
