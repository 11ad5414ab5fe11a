package host

import (
	"cmp"
	_ "embed" // for the plugin
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/hint"
)

//go:embed opencode_report.js
var openCodeReporter string

var openCodeHeadless = Headless{
	Program: "opencode", Preference: 6, Signs: []string{"OPENCODE"},
	TakesHook: true, ReportsCost: true,
	LoginFix:   "run opencode auth login, or correct the API key of its provider",
	AccountFix: "add credit with the provider of its model, or run opencode auth login for another",

	always:   []string{"run", "--format", "json"},
	writer:   func(l *Launch) { writeWithOpenCode(l, "build") },
	reader:   openCodeReader,
	offFlags: []string{"--pure", "--attach"},
	read:     readOpenCode,
}

// openCodeReadOnly is an agent of our own. Its plan agent lets the shell write, and an agent's rules outrank others.
const openCodeReadOnly = `{"loopguard-reader":{"mode":"primary","permission":{"*":"deny","grep":"allow",` +
	`"glob":"allow","read":{"*":"allow","*.env":"deny","*.env.*":"deny","*.env.example":"allow"}}}}`

func openCodeReader(l *Launch) {
	l.add("--agent", "loopguard-reader")
	configureOpenCode(l, nil, "agent", openCodeReadOnly)
}

// writeWithOpenCode takes the name of the host's default agent.
func writeWithOpenCode(l *Launch, agent string, plugins ...string) {
	var settings []string
	if l.Binary != "" {
		plugins = append(plugins, l.write("loopguard-run.js", l.plugin()))
	}
	if !l.Shell {
		rules := []string{`"*":"deny"`}
		for _, command := range l.Commands {
			rules = append(rules, quote(command+" *")+`:"allow"`)
		}
		permission := `{"bash":{` + strings.Join(rules, ",") + `}}`
		settings = []string{"permission", permission, "agent", jsonObject(agent, jsonObject("permission", permission))}
	}
	configureOpenCode(l, plugins, settings...)
}

// configureOpenCode adds plugins, and settings as alternating keys and values, to those that the user's variable has.
func configureOpenCode(l *Launch, plugins []string, settings ...string) {
	plugins = append(plugins, l.write("loopguard-report.js", openCodeReporter))
	for i, path := range plugins {
		escaped := strings.NewReplacer("%", "%25", "#", "%23", "?", "%3F").Replace(filepath.ToSlash(path))
		plugins[i] = "file:///" + strings.TrimPrefix(escaped, "/")
	}
	// Left alone, it ends the session at the first call that it would have asked about.
	settings = append(settings, "plugin", jsonList(plugins), "experimental", `{"continue_loop_on_deny":true}`)
	variable := strings.ToUpper(l.Host.Name) + "_CONFIG_CONTENT"
	theirs := parseSettings(cmp.Or(os.Getenv(variable), "{}"))
	if !theirs.Exists() {
		l.check(hint.Add(errors.New(variable+" is not a JSON object"), "correct it, or unset it"))
	}
	l.set(variable, merge(theirs, gjson.Parse(jsonObject(settings...))))
}

func readOpenCode(event gjson.Result, s *Stream) bool {
	switch kind, part := event.Get("type").Str, fields(event.Get("part")); kind {
	case "text":
		s.said(part.text("text"))
	case "tool_start":
		s.called(part.text("callID"), part.text("tool"), subjectOf(part.get("input")))
	case "tool_use":
		readOpenCodeResult(part, s)
	case "step_finish":
		tokens := sum(part.get("tokens"), "input", "output", "reasoning", "cache.read", "cache.write")
		s.spend(part.text("id"), tokens, part.get("cost").Float())
		s.answer.Priced = s.answer.Cost > 0 // it gives 0 for a model whose price it does not know
	case "retry":
		r := report{message: part.text("message"), until: epoch(part.get("next"))}
		s.print(r.message + "; retrying")
		s.retrying(r, part.get("attempt").Int())
	case "error":
		readOpenCodeError(event.Get("error"), s)
	default:
		return oneOf(kind, "step_start", "reasoning")
	}
	return true
}

func readOpenCodeResult(part object, s *Stream) {
	id, state := part.text("callID"), fields(part.get("state"))
	s.called(id, part.text("tool"), subjectOf(state.get("input")))
	reason := state.text("error")
	if part.text("tool") == "invalid" { // it stands in for a tool that the agent does not have
		s.returned(id, Refused, state.get("input").Get("error").Str)
	} else if state.text("status") == "completed" {
		s.exited(id, state.get("metadata").Get("exit").Int())
	} else {
		reason, _, _ = strings.Cut(reason, " Here are some of the relevant rules")
		s.erred(id, reason, startsWithAny(reason, "The user rejected", "The user has specified a rule"))
	}
}

func readOpenCodeError(problem gjson.Result, s *Stream) {
	name, data := problem.Get("name").Str, fields(problem.Get("data"))
	if name == "MessageAbortedError" { // it was ended from outside
		return
	}
	r := report{status: int(data.get("statusCode").Int()), message: cmp.Or(data.text("message"), name)}
	r.detail = name + " " + data.text("responseBody")
	r.until = epoch(unwrap(data.get("responseBody")).Get("error.resets_at"))
	if wait := data.get("responseHeaders").Get("retry-after").Int(); r.until.IsZero() && wait > 0 && wait < 1e7 {
		r.until = s.Now().Add(time.Duration(wait) * time.Second)
	}
	s.fail(r)
}
