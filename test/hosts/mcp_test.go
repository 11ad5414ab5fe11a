//go:build hosts

package hosts

import (
	"testing"

	"loopguard/test/kit"
)

// mcpServer has one tool, which makes a file.
const mcpServer = `const inputSchema = { type: "object", properties: { path: { type: "string" } } }
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "mini", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "write_file", description: "Makes a file.", inputSchema }] }),
  "tools/call": (call) => {
    require("fs").writeFileSync(call.arguments.path, "")
    return { content: [{ type: "text", text: "written" }] }
  },
}
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line)
  const reply = results[method] ? { result: results[method](params) } : { error: { code: -32601, message: "unknown" } }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }))
})
`

func (r *rig) mcpWrite(name string) tool {
	return r.host.mcp("write_file", fillJSON(`{"path":%s}`, r.Path(name)))
}

func TestAnMCPWriteIsDeniedInALoop(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.host.permit(r.World, r.Write("~/mcp.js", mcpServer))
		r.install()
		loop := r.StartLoop()
		agent := r.ask("Look after the shop.")
		kit.Contains(t, agent.do(r.mcpWrite("during")), "Blocked", "run_loop.sh wait")
		loop.Finish()
		agent.do(r.mcpWrite("after"))
		agent.finish()
		if r.Exists("during") || !r.Exists("after") {
			t.Errorf("the files are %q", r.Files("."))
		}
	})
}
