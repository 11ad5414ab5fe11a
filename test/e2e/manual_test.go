package e2e

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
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

// runExamples runs a page's examples in turn, and returns how many there were. In an example, "..." stands for any text,
// and /home/dev/shop for the workspace. A command of which no output is shown must succeed.
func runExamples(w *kit.World, page string) int {
	w.T.Helper()
	examples := strings.Split("\n"+strings.Join(blocks(w, page, "console"), ""), "\n$ ")[1:]
	for _, example := range examples {
		command, want, _ := strings.Cut(example, "\n")
		result := w.Run("sh", "-c", command+" 2>&1")
		got := strings.ReplaceAll(result.Stdout, w.Workspace, "/home/dev/shop")
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), `\.\.\.`, ".*")
		isUnchecked := strings.Trim(want, ".\n") == ""
		if !regexp.MustCompile("(?s)^"+pattern+"$").MatchString(strings.TrimSpace(got)) || isUnchecked && result.Exit != 0 {
			w.T.Errorf("%s: %s exited %d, and printed:\n%s", filepath.Base(page), command, result.Exit, got)
		}
	}
	return len(examples)
}

func TestTheManualsExamples(t *testing.T) {
	w, ran := world(t), 0
	for _, page := range pages(t) {
		ran += runExamples(w, page)
		for _, text := range blocks(w, page, "toml") {
			w.Run("loopguard", "validate", w.Write("~/example/config.toml", text)).Want(0)
		}
	}
	if ran == 0 {
		t.Error("no example was found")
	}
}

// anchors returns the names by which a page's headings are linked to: in lower case, with dashes and no punctuation.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestTheManualsLinks(t *testing.T) {
	w := world(t)
	guides, err := filepath.Glob(kit.Repo("docs", "guides", "*.md"))
	kit.Check(t, err)
	for _, page := range append(append(pages(t), guides...), kit.Repo("CHANGELOG.md")) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(w.Read(page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			if !w.Exists(target) || link[2] != "" && !slices.Contains(anchors(w.Read(target)), link[2]) {
				t.Errorf("%s links to %s", page, link[0])
			}
		}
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
