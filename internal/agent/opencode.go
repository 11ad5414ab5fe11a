package agent

import (
	"cmp"
	_ "embed" // for the plugin
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/sys/hint"
)

//go:embed opencode_report.js
var openCodeReporter string

// openCodeDriver passes all of a run's settings in one variable. It adds a plugin that reports the start of each call
// and each retry, of which OpenCode's own stream says nothing.
var openCodeDriver = driver{
	Host: host.Named("opencode"), envSigns: []string{"OPENCODE"},
	takesHook: true, reportsCost: true,
	loginFix:   "run opencode auth login, or correct the API key of its provider",
	accountFix: "add credit with the provider of its model, or run opencode auth login for another",

	projectSettings: []string{
		"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc",
		".opencode/agent", ".opencode/agents", ".opencode/plugin", ".opencode/plugins",
	},

	args:         []string{"run", "--format", "json"},
	setUpWriter:  func(l *launch) { writeWithOpenCode(l, "build") },
	setUpReader:  openCodeReader,
	hookOffFlags: []string{"--pure", "--attach"},
	readEvent:    readOpenCode,
	readExit:     endOpenCode,
}

// openCodeReadOnly defines a read-only agent. OpenCode's plan agent would not do, since it lets the shell write. An
// agent's rules outrank the user's other rules.
const openCodeReadOnly = `{"loopguard-reader":{"mode":"primary","permission":{"*":"deny","grep":"allow",` +
	`"glob":"allow","read":{"*":"allow","*.env":"deny","*.env.*":"deny","*.env.example":"allow"}}}}`

func openCodeReader(l *launch) {
	l.addArgs("--agent", "loopguard-reader")
	configureOpenCode(l, nil, "agent", openCodeReadOnly)
}

// writeWithOpenCode sets up a writer for OpenCode or Kilo. agent is the name of the host's default agent, whose own
// rules have to be limited too.
func writeWithOpenCode(l *launch, agent string, plugins ...string) {
	var members []string
	if l.binary != "" {
		plugins = append(plugins, l.writePrivate("loopguard-run.js", l.plugin()))
	}
	if !l.hasShell {
		rules := []string{`"*":"deny"`}
		for _, command := range l.commands {
			rules = append(rules, rawjson.Quote(command+" *")+`:"allow"`)
		}
		permission := `{"bash":{` + strings.Join(rules, ",") + `}}`
		agents := rawjson.ObjectOf(agent, rawjson.ObjectOf("permission", permission))
		members = []string{"permission", permission, "agent", agents}
	}
	configureOpenCode(l, plugins, members...)
}

// configureOpenCode sets the variable that holds extra config, and keeps what the user has in it. members are
// alternating keys and JSON values.
func configureOpenCode(l *launch, plugins []string, members ...string) {
	plugins = append(plugins, l.writePrivate("loopguard-report.js", openCodeReporter))
	for i, path := range plugins {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
		plugins[i] = uri.String()
	}
	// By default OpenCode ends the session at the first call that it would have asked about.
	members = append(members, "plugin", rawjson.ListOf(plugins), "experimental", `{"continue_loop_on_deny":true}`)
	variable := strings.ToUpper(l.Host.Name) + "_CONFIG_CONTENT"
	theirs := settings.Parse(cmp.Or(os.Getenv(variable), "{}"))
	if !theirs.Exists() {
		l.addError(hint.Add(errors.New(variable+" is not a JSON object"), "correct it, or unset it"))
	}
	l.setEnv(variable, rawjson.Merge(theirs, gjson.Parse(rawjson.ObjectOf(members...))))
}

// readOpenCode reads an event of OpenCode's or Kilo's stream, or one that opencode_report.js has added to it.
func readOpenCode(event gjson.Result, s *stream) bool {
	switch kind, part := event.Get("type").Str, rawjson.Fields(event.Get("part")); kind {
	case "text":
		s.addMessage(part.Text("text"))
	case "tool_start":
		s.startCall(part.Text("callID"), part.Text("tool"), subjectOf(part.Get("input")))
	case "tool_use":
		readOpenCodeResult(part, s)
	case "step_finish":
		tokens := sum(part.Get("tokens"), "input", "output", "reasoning", "cache.read", "cache.write")
		s.addUsage(part.Text("id"), tokens, part.Get("cost").Float())
		s.answer.Priced = s.answer.Cost > 0 // the cost is 0 for a model of unknown price
	case "retry":
		r := errorReport{message: part.Text("message"), until: unixTime(part.Get("next"))}
		s.print(r.message + "; retrying")
		s.failAndRetry(r, part.Get("attempt").Int())
	case "error":
		readOpenCodeError(event.Get("error"), s)
	default:
		return oneOf(kind, "step_start", "reasoning")
	}
	return true
}

// readOpenCodeResult ends a call, and starts it first in case the plugin's event for that never came.
func readOpenCodeResult(part rawjson.Object, s *stream) {
	id, state := part.Text("callID"), rawjson.Fields(part.Get("state"))
	s.startCall(id, part.Text("tool"), subjectOf(state.Get("input")))
	reason := state.Text("error")
	if part.Text("tool") == "invalid" {
		// OpenCode reports a call of a tool that the agent does not have under this name.
		s.endCall(id, Refused, state.Get("input").Get("error").Str)
	} else if state.Text("status") == "completed" {
		s.endCommand(id, state.Get("metadata").Get("exit").Int())
	} else {
		reason, _, _ = strings.Cut(reason, " Here are some of the relevant rules")
		s.endCallWithError(id, reason, startsWithAny(reason, "The user rejected", "The user has specified a rule"))
	}
}

// readOpenCodeError reads the error that ends a session. The time at which a limit ends may be in the response's body,
// or in its Retry-After header.
func readOpenCodeError(problem gjson.Result, s *stream) {
	name, data := problem.Get("name").Str, rawjson.Fields(problem.Get("data"))
	if name == "MessageAbortedError" { // it was stopped, and has not failed
		return
	}
	// Kilo ends with this even if the agent went on after the refusal and finished its work.
	if strings.HasPrefix(problem.Str, "run ended with an auto-rejected permission") {
		s.exitsForRefusal = true
		return
	}
	r := errorReport{status: int(data.Get("statusCode").Int()), message: cmp.Or(data.Text("message"), name)}
	r.detail = name + " " + data.Text("responseBody")
	r.until = unixTime(rawjson.Unwrap(data.Get("responseBody")).Get("error.resets_at"))
	const longestLikelyWait = 1e7 // seconds
	wait := data.Get("responseHeaders").Get("retry-after").Int()
	if r.until.IsZero() && wait > 0 && wait < longestLikelyWait {
		r.until = s.now().Add(time.Duration(wait) * time.Second)
	}
	s.fail(r)
}

// endOpenCode recognises the crash of a copy that started together with another. Both set up the same database, as they
// do on first use and after an update, and one of them loses.
func endOpenCode(exit int, stderr string, s *stream) {
	isOfDatabase := containsAny(stderr, "Failed query", "DrizzleQueryError", "database is locked")
	if exit != 0 && isOfDatabase && !s.sawCall && s.answer.Failure.Class == "" {
		s.answer.Failure = Failure{Class: Busy, Message: "a query of its own database failed as it started"}
	}
}
