package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"loopguard/internal/call"
	"loopguard/test/kit"
)

// blocks returns the fenced blocks of one language in a page.
func blocks(w *kit.World, page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(w.Read(page), -1) {
		found = append(found, match[1])
	}
	return found
}

func pages(t *testing.T) []string {
	docs, err := filepath.Glob(kit.Repo("docs", "*.md"))
	kit.Check(t, err)
	return append(docs, kit.Repo("README.md"))
}

// In an example, "..." stands for any text, and /home/dev/shop for the workspace.
func TestTheManualsExamples(t *testing.T) {
	w, ran := world(t), 0
	for _, page := range pages(t) {
		for _, example := range strings.Split("\n"+strings.Join(blocks(w, page, "console"), ""), "\n$ ")[1:] {
			command, want, _ := strings.Cut(example, "\n")
			got := strings.ReplaceAll(w.Run("sh", "-c", command+" 2>&1").Stdout, w.Workspace, "/home/dev/shop")
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), `\.\.\.`, ".*")
			if ran++; !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(strings.TrimSpace(got)) {
				t.Errorf("%s: %s printed:\n%s", filepath.Base(page), command, got)
			}
		}
		for _, text := range blocks(w, page, "toml") {
			w.Run("loopguard", "validate", w.Write("~/example/config.toml", text)).Want(0)
		}
		for _, link := range regexp.MustCompile(`\]\(([^)]+\.md)\)`).FindAllStringSubmatch(w.Read(page), -1) {
			if !w.Exists(filepath.Join(filepath.Dir(page), link[1])) {
				t.Errorf("%s links to %s", page, link[1])
			}
		}
	}
	if ran == 0 {
		t.Error("no example was found")
	}
}

func TestTheManualListsEveryKey(t *testing.T) {
	page := world(t).Read(kit.Repo("docs/approvals.md"))
	for _, d := range call.Descriptions {
		kit.Contains(t, page, "| `"+string(d.Key)+"` | "+d.Text+" |")
	}
}

func TestTheManualsObservers(t *testing.T) {
	w := world(t)
	for _, tool := range []string{"jq", "curl"} {
		kit.Need(t, tool)
		path, _ := exec.LookPath(tool)
		w.Program(tool, `exec '`+path+`' "$@"`)
	}
	w.Program("notify-send", `echo "$@" >~/shown.new; mv ~/shown.new ~/shown`)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short read fails the check below
		w.Write("~/events", string(body))
	}))
	defer server.Close()
	w.Config("approvals." + gateway + "\n" + blocks(w, kit.Repo("docs/approvals.md"), "toml")[0])
	id := held(w.With("WEBHOOK_URL="+server.URL), kit.Bash(forcePush))
	w.Await("~/shown")
	kit.Contains(t, w.Read("~/shown"), forcePush+": loopguard approve "+id)
	if posted := events(w, 1)[0]; posted.ID != id {
		t.Errorf("posted %+v", posted)
	}
}
