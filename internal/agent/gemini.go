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

// geminiDriver grants and denies tools with policy files, and gives the hook as an extension.
var geminiDriver = driver{
	Host: host.Named("gemini"), envSigns: []string{"GEMINI_CLI"},
	folderFlag: "--include-directories",
	takesHook:  true,
	loginFix:   "start gemini and type /auth, or correct GEMINI_API_KEY",
	accountFix: "add credit at aistudio.google.com, or start gemini and type /auth",
	trustFix:   "start gemini in this folder once, and choose to trust it",

	firmRefusal: "Modifying build configuration files",
	firmRefusalFix: "gemini edits a build file only with a person there, and no setting changes that; " +
		"make that edit yourself, or choose another --worker",

	projectSettings: []string{".gemini/policies", ".gemini/hooks", ".geminiignore"},
	passOnTrust:     passOnGeminiTrust,

	args:        []string{"-o", "stream-json"},
	setUpWriter: geminiWriter,
	// Plan mode would not do for a reviewer, since the model can leave it.
	setUpReader:       func(l *launch) { addGeminiPolicy(l, "reader", geminiReadOnly) },
	hookOffFlags:      []string{"--sandbox", "-s", "--extensions", "-e"},
	hooksOff:          geminiExtensionsOff,
	findInstalledHook: geminiInstalledHook,
	readEvent:         readGemini,
	readStderr:        readGeminiStderr,
	readExit:          endGemini,
}

// geminiReadOnly is the policy of a reviewer: it allows the tools that read, and denies all others.
const geminiReadOnly = `[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 950

[[rule]]
toolName = "*"
decision = "deny"
priority = 900
`

// geminiShell is the policy that allows the shell. At priority 0 each of the user's rules outranks it, whereas
// --allowed-tools would outrank most of them.
const geminiShell = `[[rule]]
toolName = "run_shell_command"
decision = "allow"
priority = 0
allowRedirection = true
`

// geminiExtensionsOff names the setting that would keep Gemini from loading the extension with the run's hook, or
// returns "".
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

// geminiInstalledHook finds the installed hook, which is needed with a Google login. Gemini renews that login by
// renaming a new file over the old one, so in the home that makeGeminiHome makes the new login would be left behind.
func geminiInstalledHook(s host.Site) (line string, needed bool) {
	files := host.GeminiSettings(s.Dir)
	login, _ := settings.Find("security.auth.selectedType", files...)
	hasGoogleLogin := workspace.Exists(host.GeminiHome() + "/.gemini/oauth_creds.json")
	if !hasGoogleLogin || !oneOf(login.Str, "", "oauth-personal") {
		return "", false
	}
	const onPath = "command -v loopguard >/dev/null 2>&1 || exit 0; exec loopguard hook --host gemini"
	disabled, _ := settings.Find("hooksConfig.disabled", files...)
	for _, file := range slices.Backward(files) {
		// The line will be run on a sample, so from a project's file only the standard line is accepted.
		isUsers := file == files[len(files)-1]
		for group := range rawjson.Items(settings.Read(file).Get("hooks.BeforeTool")) {
			command := group.Get("hooks.0.command").Str
			isOurs := strings.TrimPrefix(command, host.SearchUsualFolders) == onPath ||
				isUsers && strings.HasSuffix(command, " hook --host gemini")
			getsAll := oneOf(group.Get("matcher").Str, "", "*", s.Host.Tools.Matcher(call.BeforeTool))
			if isOurs && getsAll && !strings.Contains(disabled.Raw, "loopguard") {
				return command, true
			}
		}
	}
	return "", true
}

// geminiWriter allows edits, and the shell or the listed commands. Where an installed hook has to guard the run, that
// hook is told of the trace by a variable, since its line cannot change.
func geminiWriter(l *launch) {
	l.addArgs("--approval-mode", "auto_edit")
	var prefixes []string
	for _, command := range l.commands {
		prefixes = append(prefixes, text.Quote(command))
	}
	if l.hasShell {
		addGeminiPolicy(l, "worker", geminiShell+"allowCommandSubstitution = true\n")
		addUsersGeminiPolicies(l)
	} else if len(prefixes) > 0 {
		addGeminiPolicy(l, "worker", geminiShell+"commandPrefix = ["+strings.Join(prefixes, ", ")+"]\n")
		addUsersGeminiPolicies(l)
	}
	if l.binary == "" {
		return
	}
	if _, needed := geminiInstalledHook(l.Site); needed {
		l.setEnv(host.TraceVariable, string(host.TraceIn(l.privateDir)))
	} else {
		l.setEnv(host.GeminiHomeVariable, makeGeminiHome(l))
	}
}

// addGeminiPolicy writes a policy file, and names it on the command line.
func addGeminiPolicy(l *launch, role, policy string) {
	// Gemini's container can read the workspace but not the private folder, so the file goes in the scratch folder. But
	// --policy splits its value at commas.
	path := filepath.Join(l.scratch, "gemini-"+role+".toml")
	if strings.Contains(path, ",") {
		path = filepath.Join(l.privateDir, filepath.Base(path))
	}
	l.addError(store.WriteFile(path, []byte(policy), 0o644))
	l.addArgs("--policy", path)
}

// addUsersGeminiPolicies names the policies that Gemini reads by default, because any --policy flag replaces those.
func addUsersGeminiPolicies(l *launch) {
	var paths []string
	for _, file := range host.GeminiSettings(l.Dir) {
		for path := range rawjson.Items(settings.Read(file).Get("policyPaths")) {
			paths = append(paths, path.Str)
		}
	}
	for _, path := range append(paths, filepath.Join(host.GeminiHome(), ".gemini", "policies")) {
		l.addArgs("--policy", path)
	}
}

// makeGeminiHome makes a home folder for this run, because no flag adds a hook. It has one extension, which holds the
// hook, and links to all that is the user's, so that logins, settings and sessions stay where they are.
func makeGeminiHome(l *launch) string {
	const extension = "loopguard-run"
	theirs, ours := host.GeminiHome(), filepath.Join(l.privateDir, "home")
	for _, sessions := range []string{"tmp", "history"} {
		// Without these to link to, Gemini would keep its sessions in the run's home, and lose them.
		l.addError(os.MkdirAll(filepath.Join(theirs, ".gemini", sessions), 0o700))
	}
	manifest := rawjson.ObjectOf("name", rawjson.Quote(extension), "version", `"1.0.0"`)
	l.writePrivate("home/.gemini/extensions/"+extension+"/gemini-extension.json", manifest)
	hooks := rawjson.ObjectOf("hooks", l.hooksJSON("BeforeTool", "AfterTool"))
	l.writePrivate("home/.gemini/extensions/"+extension+"/hooks/hooks.json", hooks)

	l.link(theirs, ours, ".agents")
	l.link(theirs, ours, ".env")
	l.linkAll(theirs, ours, ".gemini", ".gemini/extensions")
	return ours
}

// readGemini reads an event of Gemini's stream. An object with no type is the single result that -o json prints.
func readGemini(event gjson.Result, s *stream) bool {
	e := rawjson.Fields(event)
	switch e.Text("type") {
	case "init":
		s.session = clipped(e.Text("session_id"))
	case "message":
		if e.Text("role") == "assistant" {
			s.addMessagePiece(e.Text("content"))
		}
	case "tool_use":
		s.startCall(e.Text("tool_id"), e.Text("tool_name"), subjectOf(e.Get("parameters")))
	case "tool_result": // it does not show the status of a command
		readGeminiResult(e, s)
	case "error":
		s.print(e.Text("message"))
	case "result":
		s.endMessage()
		s.answer.Tokens, s.hasTotalUsage = e.Get("stats").Get("total_tokens").Int(), true
		readGeminiError(e.Get("error"), s)
	case "":
		s.addMessage(e.Text("response"))
		s.addUsage("", sum(event, "stats.models.@values.#.tokens.total"), 0)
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
		s.endCall(e.Text("tool_id"), Succeeded, "")
		return
	}
	refused := oneOf(problem.Text("type"), "policy_violation", "tool_not_registered", "path_not_in_workspace")
	s.endCallWithError(e.Text("tool_id"), cmp.Or(problem.Text("message"), e.Text("output")), refused)
}

// readGeminiError reads the error in a result. A result without one shows that any earlier retry has worked.
func readGeminiError(problem gjson.Result, s *stream) {
	switch {
	case !problem.Exists():
		s.clearFailure()
	case problem.Get("type").Str != "FatalCancellationError": // which is a stop, not a failure
		s.fail(geminiReport(int(problem.Get("code").Int()), problem.Get("message").Str))
	}
}

// geminiReport makes the report of an API error. Google's 429 is marked as a limit, although its words are about
// billing.
func geminiReport(status int, message string) errorReport {
	r := errorReport{status: status, message: message}
	if status == 429 || strings.Contains(message, "current quota") {
		r.detail = "resource_exhausted"
	}
	return r
}

// readGeminiStderr finds the retries, which Gemini reports only on stderr.
func readGeminiStderr(line string, s *stream) {
	if !strings.HasPrefix(line, "Attempt ") || !strings.Contains(line, " failed") {
		return
	}
	status := statusIn(strings.ToLower(line))
	if _, body, found := strings.Cut(line, "Error: {"); found {
		line = cmp.Or(gjson.Get("{"+body, "error.message").Str, line)
	}
	s.failAndRetry(geminiReport(status, line), 1)
}

// endGemini finds the tokens of a run that was cut off, and reads the exit status. For an API error that is the HTTP
// status modulo 256.
func endGemini(exit int, stderr string, s *stream) {
	const noLogin, untrusted = 41, 55
	if !s.hasTotalUsage { // it was cut off, and only the session's log has the tokens
		id := s.session[:min(8, len(s.session))]
		for record := range lastRecords(host.GeminiHome(), ".gemini/tmp/*/chats/session-*-", id, ".jsonl") {
			s.addUsage(record.Get("id").Str, record.Get("tokens.total").Int(), 0)
		}
	}
	// With -o json, which the user's arguments may ask for, the error ends stderr.
	if last := stderr[strings.LastIndex(stderr, "\n{\n")+1:]; exit != 0 && store.IsJSON(last) {
		readGemini(gjson.Parse(last), s)
	}
	switch status := exit + 256; {
	case exit == noLogin:
		s.fail(errorReport{status: 401, message: geminiLoginError(stderr)})
	case exit == untrusted:
		s.answer.Failure = Failure{Class: Trust, Message: "Gemini CLI is not running in a trusted directory"}
	case status >= 400 && s.lastError.message != "":
		s.fail(geminiReport(status, s.lastError.message))
	}
}

// geminiLoginError returns stderr without the notices that Gemini prints at each start.
func geminiLoginError(stderr string) string {
	isNotice := func(line string) bool { return startsWithAny(line, "Warning:", "Ripgrep", "Loaded") }
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(stderr)), isNotice)
	return cmp.Or(strings.Join(lines, ""), "it has no login")
}
