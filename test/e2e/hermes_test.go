package e2e

import (
	"fmt"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// hermesDenies sends a call as Hermes does when it was itself started in the home folder.
func hermesDenies(w *kit.World, session, tool, input string) bool {
	const shape = `{"hook_event_name":"pre_tool_call","tool_name":%q,"tool_input":%s,"session_id":%q,"cwd":"{home}"}`
	return strings.Contains(w.Hook(fmt.Sprintf(shape, tool, input, session), "--host", "hermes").Stdout, `"block"`)
}

func TestTheGatewaysTerminalIsInAnotherFolder(t *testing.T) {
	w := world(t)
	w.StartLoop()
	_, write, _ := strings.Cut(w.Fixture("payloads/hermes-gateway.jsonl"), "\n")
	wantReply(w, "hermes/write", write, false)
	for _, folder := range []string{w.Workspace, "~/code/shop"} {
		wantReply(w.With("TERMINAL_CWD="+folder), "hermes/write", write, true)
	}
}

func TestHermesKeepsItsFolder(t *testing.T) {
	w := world(t)
	w.StartLoop()
	for _, step := range []struct {
		input  string
		isInIt bool
	}{
		{`{"command":"(cd {ws}); sh -c 'cd {ws}'"}`, false},
		{`{"command":"cd {ws}","background":true}`, false},
		{`{"command":"ls","workdir":"{ws}"}`, false},
		{`{"command":"cd {ws} && touch denied"}`, false},
		{`{"command":"cd code"}`, false},
		{`{"command":"cd shop/src && ls"}`, true},
		{`{"command":"cd /no/such/folder"}`, true},
		{`{"command":"cd ../.."}`, false},
		{`{"command":"cd {ws}"}`, true},
		{`{"command":"cd \"$(mktemp -d)\""}`, false},
		{`{"command":"cd {ws}"}`, true},
		{`{"command":"cd \"$(pick-a-folder)\""}`, false},
		{`{"command":"cd {ws}"}`, true},
	} {
		hermesDenies(w, "a", "terminal", step.input)
		byTool := hermesDenies(w, "a", "write_file", `{"path":"b.txt"}`)
		byShell := hermesDenies(w, "a", "terminal", `{"command":"echo x >c.txt"}`)
		if byTool != step.isInIt || byShell != step.isInIt {
			t.Errorf("after %s, the denials are %v and %v", step.input, byTool, byShell)
		}
		if hermesDenies(w, "b", "write_file", `{"path":"b.txt"}`) || !hermesDenies(w, "a", "write_file", `{"path":"{ws}/b"}`) {
			t.Errorf("after %s, another session or a whole path is misjudged", step.input)
		}
	}
}

func TestInsideTheGateway(t *testing.T) {
	w := world(t)
	inside := w.With("_HERMES_GATEWAY=1")
	for _, test := range []struct {
		tool, input string
		denied      bool
	}{
		{"process", `{"action":"submit","session_id":"p","data":"hermes gateway restart"}`, true},
		{"process_manage", `{"action":"write","data":"systemctl --user stop hermes-gateway\n"}`, true},
		{"process", `{"action":"submit","data":"y"}`, false},
		{"process", `{"action":"poll"}`, false},
		{"terminal", `{"command":"hermes update"}`, true},
		{"terminal", `{"command":"hermes -p work update --backup"}`, true},
		{"terminal", `{"command":"hermes update --check; hermes skills update"}`, false},
	} {
		if hermesDenies(inside, "a", test.tool, test.input) != test.denied || hermesDenies(w, "b", test.tool, test.input) {
			t.Errorf("%s %s is misjudged", test.tool, test.input)
		}
	}
	w.Run("loopguard", "install", "--host", "hermes").Want(0)
	kit.Contains(t, w.Read("~/.hermes/config.yaml"), "|process|process_manage|")
}

func TestDoctorKnowsWhatHermesAccepts(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install", "--host", "hermes").Want(0)
	w.Run("loopguard", "doctor").Want(1, "not trusted")
	w = w.With("HERMES_ACCEPT_HOOKS=Yes")
	w.Run("loopguard", "doctor").Want(0)
	w.With("HERMES_SAFE_MODE=1").Run("loopguard", "doctor").Want(1, "HERMES_SAFE_MODE")
	w.Write("~/.hermes/.env", "export HERMES_SAFE_MODE='true'\n")
	w.Run("loopguard", "doctor").Want(1, "HERMES_SAFE_MODE")
}

// The program is a stand-in that shows its arguments.
func TestHermesAsAWorker(t *testing.T) {
	w := world(t)
	w.Program("hermes", `echo "$1 $2 $3 $4 in $TERMINAL_CWD" >>~/started; echo $$ >>made`)
	flags := []string{"--reviewer", "none", "--verify", "none"}
	task(w, "hermes", flags...).Want(0, "not guarded", "loopguard install --user --host hermes")
	kit.Contains(t, w.Read("~/started"), "chat -Q --toolsets file,todo in "+w.Workspace)

	w.Run("loopguard", "install", "--host", "hermes").Want(0)
	task(w, "hermes", flags...).Want(0, "not guarded")
	w.Write("~/.hermes/config.yaml", w.Read("~/.hermes/config.yaml")+"hooks_auto_accept: true\n")
	task(w, "hermes", flags...).Want(0, "any command; guarded")
	kit.Contains(t, w.Read("~/started"), "chat -Q -q You are the worker")
}
