package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

// storedWorld lays out what an earlier release stored, as if it had done so just now.
func storedWorld(t *testing.T, version string) *kit.World {
	t.Parallel()
	w := kit.NewBare(t)
	w.Git("init", "-q")
	fixture := os.DirFS(kit.Repo("testdata/formats", version))
	soon := time.Now().UTC().Add(5 * time.Minute).Format(time.RFC3339)
	kit.Check(t, fs.WalkDir(fixture, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fixture, name)
		name, text := strings.ReplaceAll(name, "dot-", "."), w.Fill(string(data))
		for _, path := range []string{"until", "last", "denials.last", "requests.#.expires", "boots"} {
			for _, stamp := range gjson.Get(text, path).Array() {
				text = strings.ReplaceAll(text, stamp.Str, soon)
			}
		}
		if strings.Contains(name, "/saves/list/") { // A save expires.
			text = strings.ReplaceAll(text, gjson.Get(text, "time").Str, soon)
		}
		// These records are named after a path, which is another here.
		for folder, key := range map[string]string{"pauses": "workspace", "installs": "path", "folders": "path"} {
			if filepath.Base(filepath.Dir(name)) == folder {
				name = filepath.Join(filepath.Dir(name), store.Digest(gjson.Get(text, key).Str)+".json")
			}
		}
		name = strings.Replace(name, "TILL", store.Digest(w.Path("~/code/till")), 1)
		w.Write("~/"+name, text)
		return err
	}))
	w.In(".mam/snapshots/.git/refs") // git keeps no empty folder
	return w
}

func TestVersion1StateOpens(t *testing.T) {
	w := storedWorld(t, "v1")
	w.Run("loopguard", "validate", w.Path("~/.config/loopguard/config.toml")).Want(0)
	w.Run("loopguard", "status").Want(0, "stale marker", "paused", "1 request", "git.force-push, always")
	w.Run("loopguard", "log").Want(0, "git reset --hard", "lifecycle.machine", "answered")
	w.Run("loopguard", "restarts", "status", "--name", "bot", "--window", "1h").Want(0, "1 recent boot")
	w.Run("loopguard", "doctor").Want(0, "claude: last called")
	w.Run("loopguard", "pending").Want(0, "terraform destroy")
	w.Hook(kit.Bash("git push --force")).Passes()
	w.Git("add", ".") // so that there is something to ask about
	w.Hook(inSession(kit.Bash("git reset --hard"), "once")).Passes()
	w.Hook(inSession(kit.Bash("sudo halt"), "open")).Denies("3 consecutive")
	w.Run("loopguard", "unpause").Want(0)
	w.Hook(inSession(kit.Edit("a"), "invoked")).Denies("the user invoked")
	// This invocation has no time of its own, and is on record as seen before the stored run.
	w.Write(kit.TranscriptFile, `{"content":"/multi-agent-mux-loop go"}`)
	w.Hook(inSession(kit.Edit("a"), "seen")).Passes()
	w.Hook(inSession(kit.Edit("a"), "unseen")).Denies()
	w.Run("loopguard", "uninstall").Want(0)
	if got := w.Read(claudeSettings); got != "{}\n" {
		t.Errorf("uninstall left %q", got)
	}
}

func TestVersion1RunsOpen(t *testing.T) {
	w := storedWorld(t, "v1")
	w.Run("run_loop", "list").Want(0, "failed", "Add a line")
	w.Run("run_loop", "log").Want(0, "round 1/1 work")
	w.Run("run_loop", "diff").Want(0, "+round1")
	w.Run("run_loop", "--resume", "--max-rounds", "2", "--reviewer", "grep -q 'a stored note' && echo VERDICT: APPROVE").Want(0, "2 rounds")
	w.Git("clean", "-ffdxq", "-e", "README.md") // the resume has moved it all out of the tree
	w.Run("run_loop", "log").Want(0, "round 1/1 work", "round 2/2 work")
	w.Run("run_loop", "undo").Want(0)
	if got := w.Read("README.md"); got != "# Shop\n" {
		t.Errorf("undo left %q", got)
	}
}

// Here no later run has converted anything before the diff and the undo.
func TestAVersion1RunIsUndoneAtOnce(t *testing.T) {
	w := storedWorld(t, "v1")
	w.Run("run_loop", "diff", "--round", "1").Want(0, "+round1")
	w.Run("run_loop", "undo").Want(0, "restored README.md")
	wantFile(w, "README.md", "# Shop\n", 0o644)
}

func TestAVersion1RunIsUndoneAfterALaterOne(t *testing.T) {
	w := storedWorld(t, "v1")
	old := resultOf(w, w.Run("run_loop", "status", "--json")).ID
	task(w, "touch later", "--reviewer", "none", "--planner", "none", "--verify", "none").Want(0)
	w.Run("run_loop", "prune", resultOf(w, w.Run("run_loop", "status", "--json")).ID).Want(0, "1 run")
	w.Run("run_loop", "undo", old).Want(0, "restored README.md", "!later")
	if w.Exists(".mam/snapshots") || w.Exists(".mam/runs") {
		t.Errorf("left: %q", w.Files(".mam"))
	}
}

// Version 2 adds a record for each conversation, a run's events, and what a run needs.
func TestVersion2Opens(t *testing.T) {
	w := storedWorld(t, "v2")
	w.Hook(inSession(kit.Bash("sudo halt"), "open")).Denies("3 consecutive")
	w.Hook(inSession(kit.Edit("a"), "invoked")).Denies("the user invoked")
	w.Run("run_loop", "status").Want(0, "needs you", "which line?", "refused   1 call", "waiting   git push --force")
	w.Run("run_loop", "log").Want(0, "round 1/1 work", "said so")
	w.Run("run_loop", "--resume", "--worker", "grep -q 'a stored note' && echo round2 >>README.md").Want(0, "2 rounds")
	w.Run("run_loop", "undo").Want(0, "restored README.md")
}

// It also adds saves, runs in the state folder, and backlogs.
func TestVersion2RunsAndSavesOpen(t *testing.T) {
	w := storedWorld(t, "v2").In("~/code/till")
	w.Run("run_loop", "list").Want(0, "Add a line", "needs you")
	w.Run("run_loop", "diff").Want(0, "+round1")
	w.Run("run_loop", "undo").Want(0, "restored README.md")
	w.Run("loopguard", "restore", "8h7y3jbt").Want(0, ".env")
	if got := w.Read("~/code/till/.env"); got != "secret\n" {
		t.Errorf("restore gave %q", got)
	}
	const backlog = "20261225-210148-w5ep"
	w.Run("run_loop", "status", backlog).Want(0, "1 of 2 tasks landed", "which two?")
	w.Run("run_loop", "--resume", backlog, "--worker", "touch two").Want(0, "2 of 2 tasks landed")
	kit.Contains(t, w.Git("ls-tree", "loop/"+backlog), "one", "two")
}

// Version 3 keeps saves, turns and the checkpoints of runs in one history.
func TestVersion3Opens(t *testing.T) {
	w := recordedWorld(t, "v3", "shop")
	w.Run("loopguard", "history").Want(0, "Tidy up", "rm notes.txt", "Add a line")
	w.Run("run_loop", "diff").Want(0, "+round1", ".env", "!KEY=")
	w.Run("run_loop", "undo").Want(0)
	wantFile(w, "README.md", "# shop\n", 0o644)
	wantFile(w, ".env", "KEY=first\n", 0o644)
	w.Run("loopguard", "restore", saveBefore(w, "rm notes.txt").ID).Want(0)
	wantFile(w, "notes.txt", "mine\n", 0o644)
	w.Run("loopguard", "rewind").Want(0)
	wantFile(w, "draft.txt", "draft\n", 0o644)
}

// Hosts tie their trust to this text, so it can never change.
func TestTheHookLineIsFixed(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "codex").Want(0)
	const want = `[{"hooks":[{"type":"command","command":"command -v loopguard >/dev/null 2>&1 || exit 0; exec loopguard hook --host codex","timeout":300}]}]`
	if got := gjson.Get(w.Read(".codex/hooks.json"), "hooks.PreToolUse|@ugly").Raw; got != want {
		t.Errorf("got %s", got)
	}
}
