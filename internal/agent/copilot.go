package agent

import (
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/workspace"
)

const copilotUsageFile = "usage.json"

// copilotDriver has Copilot write its usage to a private file, which endCopilot reads.
var copilotDriver = driver{
	Host: host.Named("copilot"), envSigns: []string{"COPILOT_CLI"},
	folderFlag:     "--add-dir",
	takesHook:      true,
	nameablePrefix: copilotPrefix,
	loginFix:       "run copilot login, or correct COPILOT_PROVIDER_API_KEY",
	accountFix:     "raise the budget at github.com/settings/billing, or add credit with the provider of its model",

	projectSettings: []string{".github/copilot", ".github/hooks"},
	passOnTrust:     passOnCopilotTrust,

	args:        []string{"--output-format", "json"},
	setUpWriter: copilotWriter,
	setUpReader: func(l *launch) { l.addArgs("--available-tools", "view,grep,glob") },
	setUpLast: func(l *launch) {
		l.addError(os.MkdirAll(l.privateDir, 0o700))
		l.addArgs("--usage-output-file", filepath.Join(l.privateDir, copilotUsageFile))
	},
	readEvent: readCopilot,
	readExit:  endCopilot,
}

// copilotPrefix returns the part of a command that Copilot's rules match: the program, and for git and gh the
// subcommand too.
func copilotPrefix(words []string) []string {
	if oneOf(words[0], "git", "gh") {
		return words[:min(2, len(words))]
	}
	return words[:1]
}

// copilotWriter allows edits and commands, and gives the hook as a plugin for this run.
func copilotWriter(l *launch) {
	l.addArgs("--allow-tool", "write")
	l.allowCommands("--allow-tool", "shell", "shell(", ":*)")
	// Copilot refuses a command whose program is a link that leads out of its folders, as a venv's python does.
	for _, folder := range l.linkedProgramFolders() {
		l.addArgs("--add-dir=" + folder)
	}
	if l.binary == "" {
		return
	}
	hooks := l.hooksJSON("preToolUse", "postToolUse", "postToolUseFailure")
	l.writePrivate("plugin/hooks.json", rawjson.ObjectOf("version", "1", "hooks", hooks))
	manifest := l.writePrivate("plugin/plugin.json", `{"name":"loopguard-run","version":"1.0.0","hooks":"hooks.json"}`)
	l.addArgs("--plugin-dir", filepath.Dir(manifest))
}

// linkedProgramFolders lists the folders outside the workspace to which the verify command's programs are links.
// Only a folder named bin counts, so that a link in a clone cannot open any other.
func (l *launch) linkedProgramFolders() (folders []string) {
	root := workspace.Root(l.Dir)
	for _, command := range plainCommands(l.verify) {
		program := command.words[0]
		target := workspace.Resolve(workspace.Join(l.Dir, program))
		isInBin := filepath.Base(filepath.Dir(target)) == "bin" && workspace.Exists(target)
		if filepath.IsLocal(program) && isInBin && !workspace.Contains(root, target) {
			folders = appendIfNew(folders, filepath.Dir(target))
		}
	}
	return folders
}

// readCopilot reads an event of Copilot's stream. Events that say nothing useful still count as understood, or they
// would be shown to the user as raw JSON.
func readCopilot(event gjson.Result, s *stream) bool {
	e := rawjson.Fields(event)
	data := rawjson.Fields(e.Get("data"))
	switch kind := e.Text("type"); kind {
	case "assistant.message":
		if !e.Has("agentId") && !data.Has("parentToolCallId") { // a sub-agent's words are not the answer
			s.addMessage(data.Text("content"))
		}
	case "tool.execution_start":
		s.startCall(data.Text("toolCallId"), data.Text("toolName"), subjectOf(data.Get("arguments")))
	case "tool.execution_complete":
		readCopilotResult(data, s)
	case "model.call_failure":
		readCopilotRetry(data, s)
	case "session.error":
		// Start from the failed request, which has the provider's own code and the time of the reset.
		r := s.lastError
		r.status, r.message = int(data.Get("statusCode").Int()), data.Text("message")
		r.detail += " " + data.Text("errorType")
		s.fail(r)
	case "result":
		if e.Get("exitCode").Raw == "0" && s.answer.Text != "" {
			s.clearFailure()
		}
	default:
		return e.Get("ephemeral").Bool() || isCopilotEvent(kind)
	}
	return true
}

// isCopilotEvent reports whether an event's type is in one of the families that Copilot prints.
func isCopilotEvent(kind string) bool {
	return kind == "abort" || startsWithAny(kind,
		"session.", "assistant.", "user.", "model.", "tool.", "hook.", "subagent.", "skill.", "system.")
}

// readCopilotResult ends a call. A command that exits with an error is still a success to Copilot, so the exit code
// decides.
func readCopilotResult(data rawjson.Object, s *stream) {
	id, problem := data.Text("toolCallId"), rawjson.Fields(data.Get("error"))
	if data.Get("success").Bool() {
		s.endCommand(id, data.Get("shellExecution").Get("exitCode").Int())
		return
	}
	s.endCallWithError(id, problem.Text("message"), oneOf(problem.Text("code"), "denied", "rejected"))
}

// readCopilotRetry reads a failed request to the model, which Copilot will try again.
func readCopilotRetry(data rawjson.Object, s *stream) {
	if !oneOf(data.Text("source"), "top_level", "") { // the run outlives a sub-agent's failure
		return
	}
	body := data.Text("errorMessage")
	r := errorReport{status: int(data.Get("statusCode").Int()), message: body, detail: body}
	if problem := rawjson.Fields(rawjson.Unwrap(data.Get("errorMessage"))); problem.Has("message") {
		r.message, r.until = problem.Text("message"), unixTime(problem.Get("resets_at"))
	}
	s.print(r.message)
	// Count each as a first attempt: Copilot soon gives up on a bad login by itself, and then says more about it.
	s.failAndRetry(r, 1)
}

// endCopilot reads the tokens from the file that --usage-output-file named, since the stream has no total.
func endCopilot(_ int, _ string, s *stream) {
	usage := settings.Read(filepath.Join(s.privateDir, copilotUsageFile))
	for _, model := range rawjson.Fields(usage.Get("modelMetrics")) {
		s.answer.Tokens += sum(model.Value, "usage.inputTokens", "usage.outputTokens")
	}
}
