// Installed by loopguard; "loopguard uninstall" removes it.
// OpenCode has no command hooks, so this plugin runs loopguard and throws its denials.
import { execFile } from "node:child_process"

const program = "loopguard"

// Whatever goes wrong, a missing binary included, the answer is a pass.
const judge = (payload) =>
  new Promise((resolve) => {
    const child = execFile(program, ["hook", "--host", "opencode"], { timeout: 300000 }, (_, stdout) => resolve(stdout))
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
  })
    .then(JSON.parse)
    .catch(() => ({}))

export const Loopguard = async ({ directory }) => {
  const send = async (input, output) => {
    const reply = await judge({ input, output, directory })
    if (reply?.decision === "deny") throw new Error(reply.reason)
  }
  return { "tool.execute.before": send, "command.execute.before": send, "chat.message": send }
}
