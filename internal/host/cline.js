const reads = new Set(["read_files", "search_codebase", "fetch_web_content", "skills"])
let root = process.cwd()
let session

const ask = (hookName, snapshot, more) =>
  judge({
    hookName,
    plugin: true,
    taskId: session ?? snapshot.conversationId ?? snapshot.agentId,
    agent_id: snapshot.agentId,
    parent_agent_id: snapshot.parentAgentId,
    workspaceRoots: [root],
    ...more,
  })

const callOf = ({ toolCallId, toolName }, input) => ({ id: toolCallId, name: toolName, input })

export default {
  name: "loopguard",
  manifest: { capabilities: ["hooks"] },
  setup(_, ctx) {
    root = ctx?.cwd ?? ctx?.workspaceInfo?.rootPath ?? root
    session = ctx?.session?.sessionId
  },
  hooks: {
    async beforeRun({ snapshot }) {
      const prompt = snapshot.messages?.findLast((message) => message.role === "user")?.content
      await ask("prompt_submit", snapshot, { userPromptSubmit: { prompt } })
    },
    // A skipped call gives the model the reason, and the task goes on.
    async beforeTool({ snapshot, toolCall, input }) {
      if (reads.has(toolCall.toolName)) return
      const reply = await ask("tool_call", snapshot, { tool_call: callOf(toolCall, input) })
      if (reply?.cancel) return { skip: true, reason: reply.errorMessage }
    },
    async afterTool({ snapshot, toolCall, input, result }) {
      if (reads.has(toolCall.toolName) && !inLoop) return
      const reply = await ask("tool_result", snapshot, { tool_call: callOf(toolCall, input), result })
      if (reply?.note) return { appendContext: reply.note }
    },
    async afterRun({ snapshot }) {
      await ask("agent_end", snapshot)
    },
  },
}
