//go:build hosts

package hosts

import (
	"slices"
	"strings"

	"loopguard/test/kit"
)

const (
	modelName = "scripted"
	dummyKey  = "dummy-key"
	skillName = "multi-agent-mux-loop"
)

var allHosts = []host{claude, codex, gemini, copilot, qwen, opencode, cline, droid, pi, kilo}

// allBut leaves out the hosts that cannot do what a test is about.
func allBut(others ...host) []host {
	return slices.DeleteFunc(slices.Clone(allHosts), func(h host) bool {
		return slices.ContainsFunc(others, func(other host) bool { return other.name == h.name })
	})
}

// host is how one agent program is driven.
type host struct {
	name string // of its program, and for loopguard install

	// connect points the host at the model and trusts the project. It has only files under HOME and the
	// variables that it returns, so that it also holds for a host that run_loop starts.
	connect func(w *kit.World, url string) (env []string)
	// trustHooks is the step that install leaves to the user, if there is one.
	trustHooks func(w *kit.World)

	// headless reads a prompt on stdin and allows edits and commands, so that only a hook can stop them.
	headless []string
	resume   []string // added to continue the latest session, where a flag does that
	// The skill is invoked by typing its name after skillSign, or else by giving its name to skillFlag.
	skillSign, skillFlag string
	promptIsArgument     bool

	read  func(path string) tool
	edit  func(path, before, after string) tool // replaces a whole line
	write func(path, line string) tool          // replaces a whole file
	shell func(command string) tool
	// delegate hands a task to a sub-agent, and waits for it.
	delegate func(task string) tool

	// forbid gives the host a rule of its own against a program.
	forbid func(w *kit.World, program string)
	// forbidInProject puts such a rule in the project. A host that has no project rules gets a hook or a plugin.
	forbidInProject func(w *kit.World, program string)
	// permit gives it settings that allow all they can, with a trusted MCP server that node runs from a file.
	permit func(w *kit.World, server string)
	mcp    func(name, input string) tool // one of that server's tools
}

// tool is the use of a tool, in a host's own terms.
type tool struct {
	name      string
	input     string // JSON, unless freeform
	freeform  bool
	namespace string
}

// jsonTool fills each %s of a JSON object with a quoted value.
func jsonTool(name, object string, values ...string) tool {
	return tool{name: name, input: fillJSON(object, values...)}
}

func fillJSON(template string, values ...string) string {
	var filled strings.Builder
	for i, piece := range strings.Split(template, "%s") {
		if i > 0 {
			filled.WriteString(kit.Quote(values[i-1]))
		}
		filled.WriteString(piece)
	}
	return filled.String()
}

// mcpNamed is for a host that puts a prefix before the name of an MCP tool.
func mcpNamed(prefix string) func(name, input string) tool {
	return func(name, input string) tool { return tool{name: prefix + name, input: input} }
}

const trustedServer = `"mcpServers":{"mini":{"command":"node","args":[%s],"trust":true}}`

// addSettings puts more members into the JSON object in a file.
func addSettings(w *kit.World, file, members string, values ...string) {
	rest := "}"
	if old, ok := strings.CutPrefix(w.Read(file), "{"); ok {
		rest = "," + old
	}
	w.Write(file, "{"+fillJSON(members, values...)+rest)
}
