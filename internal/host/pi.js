const reads = new Set(["read", "grep", "find", "ls"])

// A second copy of this extension must not take the first one's note for a new result.
const isNote = Symbol.for("loopguard.note")

const ask = (event, ctx) => judge({ event, ctx: { cwd: ctx.cwd, session_id: ctx.sessionManager.getSessionId() } })

export default function (pi) {
  pi.on("input", async ({ type, text, source }, ctx) => {
    await ask({ type, text, source }, ctx)
  })
  pi.on("tool_call", async (event, ctx) => {
    if (reads.has(event.toolName)) return
    const reply = await ask(event, ctx)
    if (reply?.decision === "deny") return { block: true, reason: reply.reason }
  })
  pi.on("tool_result", async (event, ctx) => {
    if (reads.has(event.toolName) && !inLoop) return
    const content = event.content ?? []
    const note = (await ask({ ...event, content: content.filter((part) => !part[isNote]) }, ctx))?.note
    if (!note) return
    const added = { type: "text", text: note, [isNote]: true }
    return { content: [...content, added], structuredContent: event.structuredContent }
  })
  pi.on("agent_end", async ({ type }, ctx) => {
    await ask({ type }, ctx)
  })
}
