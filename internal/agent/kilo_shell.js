// run_loop gives Kilo this plugin for one run, so that a guarded worker has the shell.
// The last rule that matches decides, so this one goes first and each of the user's outranks it.
export const LoopguardShell = async () => ({
  config: async (config) => {
    const theirs = config.permission ?? {}
    if (typeof theirs === "string" || typeof theirs.bash === "string") return
    const bash = { "*": "allow", ...theirs.bash }
    config.permission = theirs.bash ? { ...theirs, bash } : { bash, ...theirs }
  },
})
