package host

import (
	"slices"
	"strings"

	"loopguard/internal/call"
)

// forgeWords are in the name of a server that hosts repositories.
const forgeWords = "github gitlab gitea forgejo bitbucket gh"

// publishingTools pairs phrases in the name of an MCP tool with the command that does the same.
var publishingTools = []struct {
	phrases    string // with "|" between them
	command    string
	needsForge bool // elsewhere the phrases mean something else, such as a release in an error tracker
}{
	{phrases: "merge pull|merge pr|pr merge|pull request merge|merge merge request|merge mr|mr merge|" +
		"accept merge request|enable auto merge", command: "gh pr merge"},
	{phrases: "git push|push branch|push commit|push commits|push tag|push tags", command: "git push"},
	{phrases: "push files|create or update file|update file|create file|delete file", command: "git push",
		needsForge: true},
	{phrases: "create release|publish release|release create", command: "gh release create", needsForge: true},
	{phrases: "npm publish|cargo publish|publish package|package publish|publish crate", command: "npm publish"},
	{phrases: "docker push|push image|image push", command: "docker push"},
}

// publishActions returns the action of a tool that pushes, publishes, releases or merges, or none. The tool's name and
// arguments go with the command, so that a person sees what they approve, and an approval covers no other call.
func (m mcpTool) publishActions(name string) []call.Action {
	words := " " + strings.Join(m.all, " ") + " "
	isInName := func(phrase string) bool { return strings.Contains(words, " "+phrase+" ") }
	isForge := anyAmong(m.all, forgeWords) || m.args.Has("owner") && m.args.Has("repo")
	if m.nameHas("notes comment comments status log logs") {
		return nil
	}
	for _, tool := range publishingTools {
		if slices.ContainsFunc(strings.Split(tool.phrases, "|"), isInName) && (isForge || !tool.needsForge) {
			return asCommand(tool.command, name, m.raw)
		}
	}
	return nil
}
