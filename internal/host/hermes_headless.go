package host

import (
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// Hermes can be given no hook for one run, so an installed one has to serve. It prints only its answer.
var hermesHeadless = Headless{
	Program: "hermes", Preference: 12,
	TakesHook: true, ShellOrNone: true,
	LoginFix: "run hermes model, or correct the API key of its provider",

	always:    []string{"chat", "-Q"},
	writer:    hermesWriter,
	reader:    hermesReader,
	last:      hermesPrompt,
	offFlags:  []string{"--safe-mode", "--ignore-user-config", "--profile", "-p"},
	installed: func(Site) (string, bool) { return acceptedHermesHook(), true },
}

func hermesWriter(l *Launch) {
	if !l.Shell {
		l.add("--toolsets", "file,todo")
	}
	if l.Binary != "" {
		l.set(TraceVariable, string(TraceIn(l.Private)))
	}
}

// hermesReader has the tools that read files only with the hook, since those that write come in the same set.
func hermesReader(l *Launch) {
	if acceptedHermesHook() != "" && l.HooksOff() == "" {
		l.add("--toolsets", "file")
	} else {
		l.add("--toolsets", "todo")
	}
}

func hermesPrompt(l *Launch) {
	const longestArgument = 100 << 10
	l.set("TERMINAL_CWD", l.Dir) // the gateway's may have been handed down
	if len(l.Prompt) > longestArgument {
		l.add("--query-file", "-") // which older builds lack
	} else {
		l.add("-q", l.Prompt)
	}
}

// acceptedHermesHook is the line that Hermes runs before each tool, if it is ours and has been accepted.
func acceptedHermesHook() string {
	file, err := parser.ParseBytes([]byte(readText(filepath.Join(hermesHome(), "config.yaml"))), 0)
	if err != nil || len(file.Docs) == 0 || file.Docs[0].Body == nil {
		return ""
	}
	top := file.Docs[0].Body
	entries, _ := yamlAt(yamlAt(top, "hooks"), "pre_tool_call").(*ast.SequenceNode)
	if entries == nil {
		return ""
	}
	for _, entry := range entries.Values {
		hook := Hook{Event: "pre_tool_call", Command: yamlText(yamlAt(entry, "command"))}
		isAccepted := isYes(yamlText(yamlAt(top, "hooks_auto_accept"))) || hermesAccepts(hook)
		if isAccepted && strings.Contains(hook.Command, " hook --host hermes") {
			return hook.Command
		}
	}
	return ""
}

func yamlAt(node ast.Node, key string) ast.Node {
	if mapping, ok := node.(*ast.MappingNode); ok {
		for _, member := range mapping.Values {
			if yamlText(member.Key) == key {
				return member.Value
			}
		}
	}
	return nil
}

func yamlText(node ast.Node) string {
	if node == nil {
		return ""
	}
	return node.GetToken().Value
}
