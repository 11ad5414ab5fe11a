//go:build hosts

package hosts

import (
	"os/exec"
	"testing"

	"loopguard/test/kit"
)

func TestPowerShellMayNotWriteDuringALoop(t *testing.T) {
	kit.Need(t, "pwsh")
	onHosts(t, []host{claude}, func(t *testing.T, r *rig) {
		pwsh, err := exec.LookPath("pwsh")
		kit.Check(t, err)
		r.Program("pwsh", `exec "`+pwsh+`" "$@"`) // a link would break one that is a script
		r.World = r.With("CLAUDE_CODE_USE_POWERSHELL_TOOL=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
			"POWERSHELL_TELEMETRY_OPTOUT=1")
		addSettings(r.World, "~/.claude/settings.json", `"permissions":{"allow":["PowerShell"]}`)
		r.install()
		session := r.ask("Look after the shop.")
		run := func(command string) string { return session.do(jsonTool("PowerShell", `{"command":%s}`, command)) }

		kit.Contains(t, run("Set-Content b.txt before"), "!Blocked")
		r.StartLoop()
		kit.Contains(t, run("Set-Content b.txt during"), "Blocked", "b.txt")
		kit.Contains(t, run("(Get-Content b.txt).ToUpper() 2>$null"), "BEFORE")
		session.finish()
	})
}
