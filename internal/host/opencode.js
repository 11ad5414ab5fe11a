import { spawnSync } from "node:child_process"

const reads = new Set(["read", "grep", "glob", "list", "lsp", "webfetch", "websearch", "todowrite", "skill"])

// A second copy of this plugin must not take the first one's note for a new result.
const asItCame = Symbol.for("loopguard.result")

export const Loopguard = async ({ directory }) => {
  // For each sub-agent's session, this holds the session in which the user types.
  const parents = new Map()
  const ask = (input, output) => {
    const parentSession = parents.get(input?.sessionID)
    return judge({ input, output, directory, subAgent: Boolean(parentSession), parentSession })
  }
  // The host awaits no event handler. This one blocks, or the host could exit or begin the next turn before the hook.
  const endTurn = (sessionID) => {
    const input = JSON.stringify({ input: { event: "session.idle", sessionID }, output: {}, directory })
    spawnSync(program, args, { ...options(), input })
  }
  const send = async (input, output) => {
    if (reads.has(input?.tool)) return
    const reply = await ask(input, output)
    if (reply?.decision === "deny") throw new Error(reply.reason)
  }
  const addNote = async (input, output) => {
    // In a loop, the user's notes reach the model with any tool's result.
    if (reads.has(input?.tool) && !inLoop) return
    if (!output) return
    output[asItCame] ??= JSON.stringify(output)
    const note = (await ask(input, JSON.parse(output[asItCame])))?.note
    if (!note) return
    if (Array.isArray(output.content)) output.content.push({ type: "text", text: note })
    else output.output = `${output.output ?? ""}\n\n${note}`
  }
  const event = async ({ event: { type, properties } }) => {
    const parent = type === "session.created" && properties?.info?.parentID
    if (parent) parents.set(properties.info.id, parents.get(parent) ?? parent)
    if (type === "session.idle" && !parents.has(properties?.sessionID)) endTurn(properties?.sessionID)
  }
  return {
    "tool.execute.before": send,
    "tool.execute.after": addNote,
    "command.execute.before": send,
    "chat.message": send,
    event,
  }
}
