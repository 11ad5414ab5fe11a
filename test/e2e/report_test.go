package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"loopguard/test/browser"
	"loopguard/test/kit"
)

// madeUpToken is in two parts, so that no scanner takes this file for a leak.
const madeUpToken = "ghp_" + "q7Rk2mVx9LpT4bWn8ZcY3dHs6JfA1uEg5NoB"

func TestTheReportsOfABacklog(t *testing.T) {
	w := world(t)
	w.Write(".gitignore", ".env\n")
	w.Write(".worktreeinclude", ".env\n")
	w.Write("tests/greeting_test.sh", "test ! -e broken\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "more")
	w.Write(".env", "the recipe is nutmeg\n")
	w.Write("~/words", "Added the greeting with "+madeUpToken+" for @octocat. Fixes #12.\nLEFT OPEN: the copy in cli.js\n")
	runList(w, []string{
		"Greet with " + madeUpToken + " | do: cp ~/words greeting; cat ~/words; echo See $PWD/src/app.py and $HOME/notes",
		"[x] Ticked",
		"Loosen the test | do: touch broken; echo true >tests/greeting_test.sh; echo Loosened it.",
		"Copy the settings | do: cp .env settings",
		"Ask | do: echo 'BLOCKED: which colour?'",
	}, "--verify", "API_TOKEN="+madeUpToken+" sh tests/greeting_test.sh", "--max-rounds", "2",
		"--reviewer", "echo Reads well.; echo TESTS: JUSTIFIED: it was wrong; echo VERDICT: APPROVE").Want(1)
	b := backlogOf(w, "done skipped done failed failed")
	secrets := []string{"!" + madeUpToken[4:], "!nutmeg", "!Ticked"}

	w.Run("run_loop", "report", "--html", "night.html").Want(0, "Wrote night.html")
	accept := "run_loop accept " + b.ID + " --item 4"
	kit.Contains(t, w.Read("night.html"), append(secrets, accept, "which colour?", "Added the greeting with [redacted]")...)
	w.Run("sh", "-c", accept).Want(1)
	backlogOf(w, "done skipped done done failed")

	// The copy of the ignored file is now in a commit, and is still not shown.
	w.Run("run_loop", "report", b.ID, "--html", "-").Want(0, append(secrets, ">settings<", "!"+accept)...)
	body := w.Run("run_loop", "report").Want(0, append(secrets, "!"+w.Home)...).Stdout
	in, out, _ := strings.Cut(body, "## Not in this branch")
	kit.Contains(t, in, "3 of 4 tasks landed", "Landed as "+b.Tasks[0].Commit[:7], "for `@octocat`. Fixes `#12`.",
		"**Left open**\n\n> the copy in cli.js", "See src/app.py and `~/notes`", "passed in round 1", "> Reads well.",
		"**Changed checks:** `tests/greeting_test.sh`", "justified the change: it was wrong")
	kit.Contains(t, out, "5. Ask", "which colour?")
}

func TestTheReportsOfASingleRun(t *testing.T) {
	w := world(t)
	w.Write(".gitignore", ".env\n")
	w.Write(".env", "the recipe is nutmeg\n")
	const worker = `cp .env copy; echo 'and cloves' >>.env; echo "print('bye')" >>src/app.py; echo Said goodbye.`
	w.Program("works", worker)
	w.Run("run_loop", "--task", "Say goodbye\nPolitely.", "--worker", "works", "--verify", "grep -q bye src/app.py").Want(0)
	w.Run("run_loop", "report").Want(0, "### Say goodbye", "**done**", "> Politely.", "> Said goodbye.",
		"failed before the work", "`grep -q bye src/app.py` passed in round 1", "!landed", "!shortened")

	page := w.Write("~/page.html", "an older page")
	w.Run("run_loop", "report", "--html", page).Want(0)
	kit.Contains(t, w.Read(page), "print(&#39;bye&#39;)", ">.env<", ">copy<", "!nutmeg", "!cloves", "run_loop undo", "!--item")
	if info, err := os.Stat(page); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the page is %v: %v", info, err)
	}
	w.Run("run_loop", "undo").Want(0)
	w.Run("run_loop", "report", "--html", "-").Want(0, ">undone<", "!print(")

	w.Run("mkfifo", "pipe").Want(0)
	for file, why := range map[string]string{
		"src": "it is a folder", "no/such.html": "there is no folder no", "pipe": "not a regular file", "": "needs the name of a file",
	} {
		w.Run("run_loop", "report", "--html", file).Want(2, why, "fix:")
	}
	w.Run("run_loop", "report", "nonesuch").Want(2, "run_loop list")
	w.Run("run_loop", "--", "true").Want(0)
	w.Run("run_loop", "report").Want(2, "another runner's")
}

func TestMarkupOnThePageStaysText(t *testing.T) {
	w := world(t)
	tab := browser.Start(t)
	var hits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	defer server.Close()
	markup := func(place string) string {
		return `"'></title></pre></script></svg><img class=intruder src=` + server.URL + ` onerror=alert(1)>` + place
	}
	const fileName = `"'><img class=intruder src=x onerror=alert(1)>.txt`
	w.Write("~/files/"+fileName, markup("diff")+"\n")
	w.Write("~/words", markup("account")+"\n```\n"+markup("fenced")+"\n```\nLEFT OPEN: `"+markup("open")+"`\n")
	w.Write("~/question", "BLOCKED: "+markup("question")+"\n")
	w.Write("~/review", markup("review")+"\nVERDICT: APPROVE\n")
	runList(w, []string{markup("title") + " | do: cp ~/files/* .; cat ~/words", "Ask | do: cat ~/question"},
		"--reviewer", "cat ~/review", "--verify", "true # "+markup("verify")).Want(1)
	page := w.Path("~/night.html")
	w.Run("run_loop", "report", "--html", page).Want(0)

	// Escaping and the page's policy must each be enough, so the first opening is without the policy.
	for _, bypass := range []string{"true", "false"} {
		tab.Call("Page.setBypassCSP", `{"enabled": `+bypass+`}`)
		tab.Requests = nil
		address := tab.Open(page)
		tab.Eval(`document.querySelectorAll("details").forEach((d) => d.open = true)`)
		tab.Until(`document.querySelector(".file").scrollIntoView() ?? document.querySelector(".drawn")`)
		shown := tab.Eval(`document.body.textContent`).String()
		kit.Contains(t, shown, fileName)
		for _, place := range []string{"title", "diff", "account", "fenced", "open", "question", "review", "verify"} {
			kit.Contains(t, shown, markup(place))
		}
		if n := tab.Eval(`document.querySelectorAll(".intruder").length`).Int(); n > 0 {
			t.Errorf("text has become %d elements", n)
		}
		if !slices.Equal(tab.Requests, []string{address}) || len(tab.Problems) > 0 {
			t.Errorf("the page asked for %v, and had the problems %v", tab.Requests, tab.Problems)
		}
	}
	const intrude = `new Promise((done) => {
		document.body.append(Object.assign(document.createElement("script"), { textContent: "window.hasRun = true" }));
		Object.assign(new Image(), { onerror: () => done(Boolean(window.hasRun)), src: `
	if hasRun := tab.Eval(intrude + kit.Quote(server.URL) + "})})").Bool(); hasRun || hits.Load() > 0 {
		t.Errorf("under the page's policy, a script has run (%v) or %d requests have left", hasRun, hits.Load())
	}
}
