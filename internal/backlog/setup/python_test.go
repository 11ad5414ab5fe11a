package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// finder is a small import hook in the style that setuptools writes for an editable install.
const finder = `import importlib.util, sys
MAPPING = {'shop': '{user}/src/shop'}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)
`

// newPythonWorld returns a world whose user has a venv with one package, one console script and one other program,
// and the folder of that venv's packages. The user's tree says "user" where the checkout says "checkout".
func newPythonWorld(t *testing.T, venv string) (w world, site string) {
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Skip("python3 is not installed")
	}
	w = newWorld(t)
	w.commit(w.user, files{"src/shop/__init__.py": "WHERE = 'checkout'", "setup.py": ""})
	w.clone()
	w.write(w.user, files{"src/shop/__init__.py": "WHERE = 'user'"})
	venv = filepath.Join(w.user, venv)
	site = w.sh(w.user, Env{}, `"$1" -m venv --without-pip "$2"
		"$2/bin/python" -c 'import site; print(site.getsitepackages()[0])'`, string(python), venv)
	w.write(site, files{"tester.py": "import shop; print(shop.WHERE)"})
	w.write(venv, files{
		"bin/tester": "#!" + venv + "/bin/python\nimport tester\n",
		"bin/linter": "#!/bin/sh\necho $1\n",
	})
	return w, site
}

func TestAnEditableInstallLeadsToTheCheckout(t *testing.T) {
	for style, install := range map[string]files{
		"a path":          {"__editable__.shop.pth": "{user}/src\n"},
		"a relative path": {"easy-install.pth": "../../../../src\n"},
		"a finder":        {"shop.pth": "import __editable___shop_finder", "__editable___shop_finder.py": finder},
		"an egg-link":     {"easy-install.pth": "{user}/src\n", "shop.egg-link": "{user}/src\n."},
	} {
		t.Run(style, func(t *testing.T) {
			w, site := newPythonWorld(t, ".venv")
			for name, text := range install {
				w.write(site, files{name: strings.ReplaceAll(text, "{user}", w.user)})
			}
			w.write(w.user, files{"src/shop.egg-info/PKG-INFO": "Name: shop\nVersion: 7\n"})
			if got := w.sh(w.user, Env{}, ".venv/bin/python -B -m tester"); got != "user" {
				t.Fatalf("the user's own install gives %q", got)
			}
			w.wantUntouched(w.user)
			env := w.isolate()
			w.wantOutput(env, "tester; python -I -m tester; .venv/bin/linter ok", "checkout\ncheckout\nok")
			w.wantOutput(env, "git status --porcelain", "")
			if install["shop.egg-link"] != "" {
				w.wantOutput(env, `python -c 'import importlib.metadata as m; print(m.version("shop"))'`, "7")
			}
		})
	}
}

func TestTheCheckoutsVenvStandsInForTheUsers(t *testing.T) {
	for _, venv := range []string{"venv", "../elsewhere"} {
		t.Run(filepath.Base(venv), func(t *testing.T) {
			w, site := newPythonWorld(t, venv)
			w.write(site, files{"shop.pth": w.user + "/src"})
			active := filepath.Join(w.user, venv)
			t.Setenv("VIRTUAL_ENV", active)
			t.Setenv("PATH", active+"/bin:"+os.Getenv("PATH"))
			w.wantUntouched(active)
			env := w.isolate()
			w.wantOutput(env, `tester; echo "$VIRTUAL_ENV"; git status --porcelain`, "checkout\n"+w.checkout+"/.venv")
			w.wantOutput(env, `echo "$PATH" | grep -c "$HOME/shop\|$HOME/elsewhere" || true`, "0")
			if venv == "venv" {
				w.wantOutput(env, "venv/bin/tester", "checkout")
			}
		})
	}
}

func TestACopyOfTheUsersVenvIsReplaced(t *testing.T) {
	for name, copying := range map[string]string{"a copy": `cp -R "$1/.venv" .`, "a link": `ln -s "$1/.venv" .`} {
		t.Run(name, func(t *testing.T) {
			w, site := newPythonWorld(t, ".venv")
			w.write(site, files{"shop.pth": w.user + "/src"})
			w.wantUntouched(w.user)
			w.sh(w.checkout, Env{}, copying, w.user)
			w.wantOutput(w.isolate(), ".venv/bin/tester", "checkout")
		})
	}
}

func TestTheVenvKeepsItsOwnPackagesAndFollowsTheUsers(t *testing.T) {
	w, site := newPythonWorld(t, ".venv")
	w.sh(w.checkout, w.isolate(), `cd .venv/lib/*/site-packages; echo "print('own')" >added.py`)
	w.write(site, files{"shop.pth": w.user + "/src"})
	w.wantOutput(w.isolate(), "python -m added; tester", "own\ncheckout")
}

func TestAnEditableInstallOutsideAnyVenvLeadsToTheCheckout(t *testing.T) {
	w, _ := newPythonWorld(t, "../inactive")
	python := w.sh(w.home, Env{}, `inactive/bin/python -c 'import sys; print(sys._base_executable)'`)
	t.Setenv("PATH", filepath.Dir(python)+":"+os.Getenv("PATH"))
	site := w.sh(w.home, Env{}, `python3 -m site --user-site`)
	w.write(site, files{"shop.pth": w.user + "/src"})
	w.write(w.home, files{"bin/tester": "#!" + python + "\nimport shop; print(shop.WHERE)\n"})
	w.wantUntouched(w.user)
	w.wantOutput(w.isolate(), "tester", "checkout")
}
