package agent

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"
)

// builtin is how one agent is run headless. None is started with its permission checks off.
type builtin struct {
	name, program string
	signs         []string // variables that it sets for the commands that it runs

	always, writer, reader []string // arguments
	readerEnv              []string
	policy                 string                // a file whose path ends the reader's arguments
	permit                 func(string) []string // arguments that let a writer run one command
	last                   func(Task) []string

	read        func(event gjson.Result, a *Answer) // one JSON value of its output
	reportsCost bool
}

func (b *builtin) allow(command string) []string {
	if b.permit == nil {
		return nil
	}
	return b.permit(command)
}

var builtins = []builtin{
	{
		name: "claude", program: "claude", signs: []string{"CLAUDECODE"},
		always: []string{"-p", "--output-format", "json"},
		writer: []string{"--permission-mode", "acceptEdits"},
		reader: []string{"--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--strict-mcp-config"},
		permit: func(command string) []string { return []string{"--allowedTools", "Bash(" + command + ":*)"} },
		read:   readResult, reportsCost: true,
	},
	{
		name: "codex", program: "codex", signs: []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID"},
		always: []string{"exec", "--json", "--skip-git-repo-check"},
		writer: []string{"-s", "workspace-write"}, // commands run, in its sandbox
		reader: []string{"-s", "read-only"},
		last:   func(Task) []string { return []string{"-"} },
		read:   readCodex,
	},
	{
		name: "gemini", program: "gemini", signs: []string{"GEMINI_CLI"},
		always: []string{"-o", "json"},
		writer: []string{"--approval-mode", "auto_edit"},
		reader: []string{"--policy"}, policy: geminiReadOnly, // its plan mode can leave itself
		permit: permitShellCommand,
		read:   readGemini,
	},
	{
		name: "copilot", program: "copilot", signs: []string{"COPILOT_CLI"},
		always: []string{"-s"},
		writer: []string{"--allow-tool", "write"},
		reader: []string{"--available-tools", "view,grep,glob"},
		permit: permitCopilot,
	},
	{
		name: "qwen", program: "qwen", signs: []string{"QWEN_CODE"},
		always: []string{"-o", "stream-json"},
		writer: []string{"--approval-mode", "auto-edit"},
		reader: []string{"--approval-mode", "plan"},
		permit: permitShellCommand,
		read:   readResult,
	},
	{
		name: "opencode", program: "opencode", signs: []string{"OPENCODE"},
		always:    []string{"run", "--format", "json"},
		readerEnv: []string{`OPENCODE_PERMISSION={"edit":"deny","bash":"deny","task":"deny"}`}, // its plan agent lets the shell write
		read:      readOpenCode, reportsCost: true,
	},
	{
		// It is documented to take its prompt only as an argument, and has no read-only mode: the hook alone stops a reviewer's edits.
		name: "antigravity", program: "agy", signs: []string{"ANTIGRAVITY_CONVERSATION_ID", "ANTIGRAVITY_AGENT"},
		last: func(t Task) []string { return []string{"--add-dir", t.Dir, "-p", t.Prompt} },
	},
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

func named(name string) *builtin {
	if i := slices.IndexFunc(builtins, func(b builtin) bool { return b.name == name || b.program == name }); i >= 0 {
		return &builtins[i]
	}
	return nil
}

func permitShellCommand(command string) []string {
	return []string{"--allowed-tools", "run_shell_command(" + command + ")"}
}

// permitCopilot names the program too, since Copilot matches most commands by that alone.
func permitCopilot(command string) []string {
	program, _, _ := strings.Cut(command, " ")
	return []string{"--allow-tool", "shell(" + program + ":*)"}
}

// simpleCommands lists the commands in shell text, each as far as its words are
// plain. Agents grant leave by such prefixes, in rules that have no way to quote.
func simpleCommands(text string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	var commands []string
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		var words []string
		for i := 0; ok && i < len(call.Args); i++ {
			word := call.Args[i].Lit()
			if word == "" || strings.ContainsAny(word, `(),*\`) {
				break
			}
			words = append(words, word)
		}
		if command := strings.Join(words, " "); command != "" && !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}
