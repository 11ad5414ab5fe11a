// run_loop gives OpenCode this plugin for one run. It prints what "run --format json" leaves out:
// the start of a call, all that sub-agents do and spend, and the waits for a provider.
const print = (type, part) => void process.stdout.write(JSON.stringify({ type, part }) + "\n")

export const LoopguardReport = async () => {
  const subAgents = new Set()
  return {
    "tool.execute.before": async ({ tool, callID }, { args }) => print("tool_start", { tool, callID, input: args }),
    event: async ({ event: { type, properties } }) => {
      const { info, part, status } = properties ?? {}
      if (type === "session.created" && info?.parentID) subAgents.add(info.id)
      if (type === "session.status" && status?.type === "retry") print("retry", { ...status, next: status.next / 1000 })
      if (type !== "message.part.updated" || !subAgents.has(part?.sessionID)) return
      if (part.type === "step-finish") print("step_finish", part)
      if (part.type === "tool" && ["completed", "error"].includes(part.state?.status)) print("tool_use", part)
    },
  }
}
