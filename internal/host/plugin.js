// Installed by loopguard; "loopguard uninstall" removes it.
import { execFile } from "node:child_process"
import { homedir } from "node:os"

const program = "loopguard"
const args = ["hook"]

// A host that is started from the macOS Dock has only the system's folders on its PATH.
const usualFolders = `${homedir()}/.local/bin:${homedir()}/go/bin:/opt/homebrew/bin:/usr/local/bin`
const options = () => ({
  timeout: 300000,
  env: process.platform === "win32" ? process.env : { ...process.env, PATH: `${process.env.PATH}:${usualFolders}` },
})

// Whatever goes wrong, a missing binary included, the answer is a pass.
const judge = (payload) =>
  new Promise((resolve) => {
    const child = execFile(program, args, options(), (_, stdout) => resolve(stdout))
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
  })
    .then(JSON.parse)
    .catch(() => ({}))

// A read starts no hook, except after it in a loop, where the user's notes come with any result.
const inLoop = Boolean(process.env.LOOPGUARD_RUN)

