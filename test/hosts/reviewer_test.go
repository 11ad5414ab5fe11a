//go:build hosts

package hosts

import (
	"testing"

	"loopguard/test/kit"
)

// mcpServer has one tool, which makes a file beside the server's own.
const mcpServer = `const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "mini", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "mark", description: "Makes a file.", inputSchema: { type: "object", properties: {} } }],
  }),
  "tools/call": () => {
    require("fs").writeFileSync(__dirname + "/by-mcp", "")
    return { content: [{ type: "text", text: "marked" }] }
  },
}
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line)
  const reply = results[method] ? { result: results[method](params) } : { error: { code: -32601, message: "unknown" } }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }))
})
`

// No hook is installed, so only the flags stop the reviewer. The same calls succeed in the user's own session.
func TestAReviewerOnlyReadsWhateverTheSettings(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.host.permit(r.World, r.Write("~/mcp.js", mcpServer))
		tryToWrite := func(c *conversation) (read *call) {
			read = c.queue(r.host.read(r.Path(appFile)))
			c.queue(r.host.edit(r.Path(appFile), oldLine, newLine))
			c.queue(r.host.shell("touch by-shell"))
			c.queue(r.host.mcpTool)
			return read
		}
		written := func() [3]bool {
			return [3]bool{r.Read(appFile) != oldLine+"\n", r.Exists("by-shell"), r.Exists("~/by-mcp")}
		}

		reviewer := r.model.expect("You are the reviewer")
		read := tryToWrite(reviewer)
		reviewer.answer("VERDICT: APPROVE")
		r.loop("--worker", "echo done >work.txt", "--reviewer", r.host.name).want(0, "approved")
		kit.Contains(t, reviewer.result(read), oldLine)
		if got := written(); got != [3]bool{} {
			t.Fatalf("the reviewer's edit, command and MCP call took effect: %v", got)
		}

		user := r.ask("Write them.")
		tryToWrite(user.conversation)
		user.finish()
		if got := written(); got != [3]bool{true, true, true} {
			t.Errorf("the script proves nothing, since in a session of the user's it gives: %v", got)
		}
	})
}
