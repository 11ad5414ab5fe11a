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

var openCodeDriver = driver{
	Host: host.Named("opencode"), Signs: []string{"OPENCODE"},
	TakesHook: true, ReportsCost: true,
	LoginFix:   "run opencode auth login, or correct the API key of its provider",
	AccountFix: "add credit with the provider of its model, or run opencode auth login for another",

	always:   []string{"run", "--format", "json"},
	writer:   func(l *launch) { writeWithOpenCode(l, "build") },
	reader:   openCodeReader,
	offFlags: []string{"--pure", "--attach"},
	read:     readOpenCode,
}

// openCodeReadOnly is an agent of our own. Its plan agent lets the shell write, and an agent's rules outrank others.
const openCodeReadOnly = `{"loopguard-reader":{"mode":"primary","permission":{"*":"deny","grep":"allow",` +
	`"glob":"allow","read":{"*":"allow","*.env":"deny","*.env.*":"deny","*.env.example":"allow"}}}}`

func openCodeReader(l *launch) {
	l.add("--agent", "loopguard-reader")
	configureOpenCode(l, nil, "agent", openCodeReadOnly)
}

// writeWithOpenCode takes the name of the host's default agent.
func writeWithOpenCode(l *launch, agent string, plugins ...string) {
	var members []string
	if l.Binary != "" {
		plugins = append(plugins, l.write("loopguard-run.js", l.plugin()))
	}
	if !l.Shell {
		rules := []string{`"*":"deny"`}
		for _, command := range l.Commands {
			rules = append(rules, rawjson.Quote(command+" *")+`:"allow"`)
		}
		permission := `{"bash":{` + strings.Join(rules, ",") + `}}`
		members = []string{"permission", permission, "agent", rawjson.ObjectOf(agent, rawjson.ObjectOf("permission", permission))}
	}
	configureOpenCode(l, plugins, members...)
}

// configureOpenCode adds plugins, and settings as alternating keys and values, to those that the user's variable has.
func configureOpenCode(l *launch, plugins []string, members ...string) {
	plugins = append(plugins, l.write("loopguard-report.js", openCodeReporter))
	for i, path := range plugins {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
		plugins[i] = uri.String()
	}
	// Left alone, it ends the session at the first call that it would have asked about.
	members = append(members, "plugin", rawjson.ListOf(plugins), "experimental", `{"continue_loop_on_deny":true}`)
	variable := strings.ToUpper(l.Host.Name) + "_CONFIG_CONTENT"
	theirs := settings.Parse(cmp.Or(os.Getenv(variable), "{}"))
	if !theirs.Exists() {
		l.check(hint.Add(errors.New(variable+" is not a JSON object"), "correct it, or unset it"))
	}
	l.set(variable, rawjson.Merge(theirs, gjson.Parse(rawjson.ObjectOf(members...))))
}

func readOpenCode(event gjson.Result, s *stream) bool {
	switch kind, part := event.Get("type").Str, rawjson.Fields(event.Get("part")); kind {
	case "text":
		s.said(part.Text("text"))
	case "tool_start":
		s.called(part.Text("callID"), part.Text("tool"), subjectOf(part.Get("input")))
	case "tool_use":
		readOpenCodeResult(part, s)
	case "step_finish":
		tokens := sum(part.Get("tokens"), "input", "output", "reasoning", "cache.read", "cache.write")
		s.spend(part.Text("id"), tokens, part.Get("cost").Float())
		s.answer.Priced = s.answer.Cost > 0 // it gives 0 for a model whose price it does not know
	case "retry":
		r := report{message: part.Text("message"), until: epoch(part.Get("next"))}
		s.print(r.message + "; retrying")
		s.retrying(r, part.Get("attempt").Int())
	case "error":
		readOpenCodeError(event.Get("error"), s)
	default:
		return oneOf(kind, "step_start", "reasoning")
	}
	return true
}

func readOpenCodeResult(part rawjson.Object, s *stream) {
	id, state := part.Text("callID"), rawjson.Fields(part.Get("state"))
	s.called(id, part.Text("tool"), subjectOf(state.Get("input")))
	reason := state.Text("error")
	if part.Text("tool") == "invalid" { // it stands in for a tool that the agent does not have
		s.returned(id, Refused, state.Get("input").Get("error").Str)
	} else if state.Text("status") == "completed" {
		s.exited(id, state.Get("metadata").Get("exit").Int())
	} else {
		reason, _, _ = strings.Cut(reason, " Here are some of the relevant rules")
		s.erred(id, reason, startsWithAny(reason, "The user rejected", "The user has specified a rule"))
	}
}

func readOpenCodeError(problem gjson.Result, s *stream) {
	name, data := problem.Get("name").Str, rawjson.Fields(problem.Get("data"))
	if name == "MessageAbortedError" { // it was ended from outside
		return
	}
	r := report{status: int(data.Get("statusCode").Int()), message: cmp.Or(data.Text("message"), name)}
	r.detail = name + " " + data.Text("responseBody")
	r.until = epoch(rawjson.Unwrap(data.Get("responseBody")).Get("error.resets_at"))
	if wait := data.Get("responseHeaders").Get("retry-after").Int(); r.until.IsZero() && wait > 0 && wait < 1e7 {
		r.until = s.Now().Add(time.Duration(wait) * time.Second)
	}
	s.fail(r)
}
