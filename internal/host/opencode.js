const reads = new Set(["read", "grep", "glob", "list", "lsp", "webfetch", "websearch", "todowrite", "skill"])

// A second copy of this plugin must not take the first one's note for a new result.
const asItCame = Symbol.for("loopguard.result")

export const Loopguard = async ({ directory }) => {
  const subAgents = new Set()
  const ask = (input, output) => judge({ input, output, directory, subAgent: subAgents.has(input?.sessionID) })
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
    if (type === "session.created" && properties?.info?.parentID) subAgents.add(properties.info.id)
  }
  return {
    "tool.execute.before": send,
    "tool.execute.after": addNote,
    "command.execute.before": send,
    "chat.message": send,
    event,
  }
}
