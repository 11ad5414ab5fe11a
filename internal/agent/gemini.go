package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

var geminiDriver = driver{
	Host: host.Named("gemini"), Signs: []string{"GEMINI_CLI"},
	TakesHook:  true,
	LoginFix:   "start gemini and type /auth, or correct GEMINI_API_KEY",
	AccountFix: "add credit at aistudio.google.com, or start gemini and type /auth",
	TrustFix:   "start gemini in this folder once, and choose to trust it",

	always:     []string{"-o", "stream-json"},
	writer:     geminiWriter,
	reader:     func(l *launch) { addGeminiPolicy(l, "reader", geminiReadOnly) }, // its plan mode can leave itself
	last:       passOnGeminiTrust,
	offFlags:   []string{"--sandbox", "-s", "--extensions", "-e"},
	hooksOff:   geminiExtensionsOff,
	installed:  geminiInstalledHook,
	read:       readGemini,
	readStderr: readGeminiStderr,
	end:        endGemini,
}

const geminiReadOnly = `[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 950

[[rule]]
toolName = "*"
decision = "deny"
priority = 900
`

// geminiShell yields to each of the user's rules, where --allowed-tools would outrank most of them.
const geminiShell = `[[rule]]
toolName = "run_shell_command"
decision = "allow"
priority = 0
allowRedirection = true
`

func geminiExtensionsOff(s host.Site) string {
	files := host.GeminiSettings(s.Dir)
	if value, file := settings.Find("admin.extensions.enabled", files...); value.Type == gjson.False {
		return host.SwitchedOff("admin.extensions.enabled", file)
	}
	if value, file := settings.Find("security.allowedExtensions", files...); value.Get("#").Int() > 0 {
		return host.SwitchedOff("security.allowedExtensions", file)
	}
	return ""
}

// geminiInstalledHook is needed with a Google login. Gemini renews that by renaming
// a new file over the old, which in a home of links would leave a copy there.
func geminiInstalledHook(s host.Site) (line string, needed bool) {
	files := host.GeminiSettings(s.Dir)
	login, _ := settings.Find("security.auth.selectedType", files...)
	if !oneOf(login.Str, "", "oauth-personal") || !workspace.Exists(host.GeminiHome()+"/.gemini/oauth_creds.json") {
		return "", false
	}
	const onPath = "command -v loopguard >/dev/null 2>&1 || exit 0; exec loopguard hook --host gemini"
	disabled, _ := settings.Find("hooksConfig.disabled", files...)
	for _, file := range slices.Backward(files) {
		// The line will be run on a sample, so of a project's only the standard one will do.
		isUsers := file == files[len(files)-1]
		for group := range rawjson.Items(settings.Read(file).Get("hooks.BeforeTool")) {
			command := group.Get("hooks.0.command").Str
			isOurs := command == onPath || isUsers && strings.HasSuffix(command, " hook --host gemini")
			getsAll := oneOf(group.Get("matcher").Str, "", "*", s.Host.Tools.Matcher(call.BeforeTool))
			if isOurs && getsAll && !strings.Contains(disabled.Raw, "loopguard") {
				return command, true
			}
		}
	}
	return "", true
}

// passOnGeminiTrust trusts a worktree if the user trusts the workspace.
func passOnGeminiTrust(l *launch) {
	if l.Origin != "" && host.GeminiTrusts(l.Origin) {
		l.set(host.GeminiTrustVariable, "true")
	}
}

func geminiWriter(l *launch) {
	l.add("--approval-mode", "auto_edit")
	var prefixes []string
	for _, command := range l.Commands {
		prefixes = append(prefixes, text.Quote(command))
	}
	if l.Shell {
		addGeminiPolicy(l, "worker", geminiShell+"allowCommandSubstitution = true\n")
		addUsersGeminiPolicies(l)
	} else if len(prefixes) > 0 {
		addGeminiPolicy(l, "worker", geminiShell+"commandPrefix = ["+strings.Join(prefixes, ", ")+"]\n")
		addUsersGeminiPolicies(l)
	}
	if l.Binary == "" {
		return
	}
	if _, needed := geminiInstalledHook(l.Site); needed {
		l.set(host.TraceVariable, string(host.TraceIn(l.Private)))
	} else {
		l.set(host.GeminiHomeVariable, makeGeminiHome(l))
	}
}

func addGeminiPolicy(l *launch, role, policy string) {
	// Its container can read the workspace, and nothing private. But the flag takes a comma for a separator.
	path := filepath.Join(l.Scratch, "gemini-"+role+".toml")
	if strings.Contains(path, ",") {
		path = filepath.Join(l.Private, filepath.Base(path))
	}
	l.check(store.WriteFile(path, []byte(policy), 0o644))
	l.add("--policy", path)
}

// addUsersGeminiPolicies names again what it would have read, since any --policy takes the place of those.
func addUsersGeminiPolicies(l *launch) {
	var paths []string
	for _, file := range host.GeminiSettings(l.Dir) {
		for path := range rawjson.Items(settings.Read(file).Get("policyPaths")) {
			paths = append(paths, path.Str)
		}
	}
	for _, path := range append(paths, filepath.Join(host.GeminiHome(), ".gemini", "policies")) {
		l.add("--policy", path)
	}
}

// makeGeminiHome is for want of a flag that adds a hook. It makes a home of links to all that is the user's,
// so that logins, settings and sessions stay where they are, with one more extension, which holds the hook.
func makeGeminiHome(l *launch) string {
	const extension = "loopguard-run"
	theirs, ours := host.GeminiHome(), filepath.Join(l.Private, "home")
	for _, sessions := range []string{"tmp", "history"} { // or it would make them in ours
		l.check(os.MkdirAll(filepath.Join(theirs, ".gemini", sessions), 0o700))
	}
	manifest := rawjson.ObjectOf("name", rawjson.Quote(extension), "version", `"1.0.0"`)
	l.write("home/.gemini/extensions/"+extension+"/gemini-extension.json", manifest)
	hooks := rawjson.ObjectOf("hooks", l.hooks("BeforeTool", "AfterTool"))
	l.write("home/.gemini/extensions/"+extension+"/hooks/hooks.json", hooks)

	l.link(theirs, ours, ".agents")
	l.link(theirs, ours, ".env")
	l.linkAll(theirs, ours, ".gemini", ".gemini/extensions")
	return ours
}

func readGemini(event gjson.Result, s *stream) bool {
	e := rawjson.Fields(event)
	switch e.Text("type") {
	case "init":
		s.session = kept(e.Text("session_id"))
	case "message":
		if e.Text("role") == "assistant" {
			s.saying(e.Text("content"))
		}
	case "tool_use":
		s.called(e.Text("tool_id"), e.Text("tool_name"), subjectOf(e.Get("parameters")))
	case "tool_result": // it does not show the status of a command
		readGeminiResult(e, s)
	case "error":
		s.print(e.Text("message"))
	case "result":
		s.endMessage()
		s.answer.Tokens, s.settled = e.Get("stats").Get("total_tokens").Int(), true
		readGeminiError(e.Get("error"), s)
	case "":
		s.said(e.Text("response"))
		s.spend("", sum(event, "stats.models.@values.#.tokens.total"), 0)
		if e.Has("error") {
			readGeminiError(e.Get("error"), s)
		}
		return e.Has("response") || e.Has("error")
	default:
		return false
	}
	return true
}

func readGeminiResult(e rawjson.Object, s *stream) {
	problem := rawjson.Fields(e.Get("error"))
	if e.Text("status") == "success" {
		s.returned(e.Text("tool_id"), Succeeded, "")
		return
	}
	refused := oneOf(problem.Text("type"), "policy_violation", "tool_not_registered", "path_not_in_workspace")
	s.erred(e.Text("tool_id"), cmp.Or(problem.Text("message"), e.Text("output")), refused)
}

func readGeminiError(problem gjson.Result, s *stream) {
	switch {
	case !problem.Exists():
		s.goesOn()
	case problem.Get("type").Str != "FatalCancellationError": // or it was ended from outside
		s.fail(geminiReport(int(problem.Get("code").Int()), problem.Get("message").Str))
	}
}

// geminiReport knows that a 429 of Google's is a limit, though its words are about billing.
func geminiReport(status int, message string) report {
	r := report{status: status, message: message}
	if status == 429 || strings.Contains(message, "current quota") {
		r.detail = "resource_exhausted"
	}
	return r
}

func readGeminiStderr(line string, s *stream) {
	if !strings.HasPrefix(line, "Attempt ") || !strings.Contains(line, " failed") {
		return
	}
	status := statusIn(strings.ToLower(line))
	if _, body, found := strings.Cut(line, "Error: {"); found {
		line = cmp.Or(gjson.Get("{"+body, "error.message").Str, line)
	}
	s.retrying(geminiReport(status, line), 1)
}

// endGemini reads its exit status, which for an API's error is the HTTP status modulo 256.
func endGemini(exit int, stderr string, s *stream) {
	const noLogin, untrusted = 41, 55
	if !s.settled { // it was cut off, and only the session's log has the tokens
		id := s.session[:min(8, len(s.session))]
		for record := range lastRecords(host.GeminiHome(), ".gemini/tmp/*/chats/session-*-", id, ".jsonl") {
			s.spend(record.Get("id").Str, record.Get("tokens.total").Int(), 0)
		}
	}
	// With -o json, which the user's arguments may ask for, the error ends stderr.
	if last := stderr[strings.LastIndex(stderr, "\n{\n")+1:]; exit != 0 && store.IsJSON(last) {
		readGemini(gjson.Parse(last), s)
	}
	switch status := exit + 256; {
	case exit == noLogin:
		s.fail(report{status: 401, message: geminiComplaint(stderr)})
	case exit == untrusted:
		s.answer.Failure = Failure{Class: Trust, Message: "Gemini CLI is not running in a trusted directory"}
	case status >= 400 && s.report.message != "":
		s.fail(geminiReport(status, s.report.message))
	}
}

// geminiComplaint leaves out the notices that it prints at each start.
func geminiComplaint(stderr string) string {
	isNotice := func(line string) bool { return startsWithAny(line, "Warning:", "Ripgrep", "Loaded") }
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(stderr)), isNotice)
	return cmp.Or(strings.Join(lines, ""), "it has no login")
}
