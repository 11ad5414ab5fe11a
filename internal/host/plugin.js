// Installed by loopguard; "loopguard uninstall" removes it.
import { execFile } from "node:child_process"

const program = "loopguard"
const args = ["hook"]

// Whatever goes wrong, a missing binary included, the answer is a pass.
const judge = (payload) =>
  new Promise((resolve) => {
    const child = execFile(program, args, { timeout: 300000 }, (_, stdout) => resolve(stdout))
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
  })
    .then(JSON.parse)
    .catch(() => ({}))

// A read starts no hook, except after it in a loop, where the user's notes come with any result.
const inLoop = Boolean(process.env.LOOPGUARD_RUN)

