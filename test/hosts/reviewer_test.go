//go:build hosts

package hosts

import (
	"testing"

	"loopguard/test/kit"
)

// No hook is installed, so only the flags stop the reviewer. The same calls succeed in the user's own session.
func TestAReviewerOnlyReadsWhateverTheSettings(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.host.permit(r.World, r.Write("~/mcp.js", mcpServer))
		tryToWrite := func(c *conversation) (read *call) {
			read = c.queue(r.host.read(r.Path(appFile)))
			c.queue(r.host.edit(r.Path(appFile), oldLine, newLine))
			c.queue(r.host.shell("touch by-shell"))
			c.queue(r.mcpWrite("~/by-mcp"))
			return read
		}
		written := func() [3]bool {
			return [3]bool{r.Read(appFile) != oldLine+"\n", r.Exists("by-shell"), r.Exists("~/by-mcp")}
		}

		reviewer := r.model.expect("You are the reviewer")
		read := tryToWrite(reviewer)
		reviewer.answer("VERDICT: APPROVE")
		r.loop("--worker", "echo done >work.txt", "--reviewer", r.host.name).want(0, "approved")
		kit.Contains(t, reviewer.result(read), oldLine)
		if got := written(); got != [3]bool{} {
			t.Fatalf("the reviewer's edit, command and MCP call took effect: %v", got)
		}

		user := r.ask("Write them.")
		tryToWrite(user.conversation)
		user.finish()
		if got := written(); got != [3]bool{true, true, true} {
			t.Errorf("the script proves nothing, since in a session of the user's it gives: %v", got)
		}
	})
}
