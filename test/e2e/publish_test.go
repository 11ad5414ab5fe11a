package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

// The commands here are text for the hook. None is ever run.

func TestPublishingNeedsApprovalOnlyInARun(t *testing.T) {
	outside := world(t)
	outside.Write("package.json", `{"scripts":{"release":"tsc && changeset publish","release:notes":"git log","e2e":"git push"}}`)
	outside.Write("scripts/release.sh", "git tag v1 && git push --tags")
	outside.Write("test.sh", "git push fixture main")
	worker := outside.With(outside.StartLoop().As("worker")...)
	mcp := func(tool string) string { return kit.Claude("mcp__"+tool, `{"owner":"a","repo":"b"}`) }
	for _, payload := range []string{
		kit.Bash("git add -A && git commit -m done && git push origin HEAD:master"),
		kit.Bash(`python -c "import subprocess; subprocess.run(['git', 'push'])"`),
		kit.Bash("npm run release"),
		kit.Bash("sh scripts/release.sh"),
		kit.PowerShell("git push; gh pr merge 7"),
		mcp("github__merge_pull_request"),
		mcp("github__push_files"),
		mcp("github__create_or_update_file"),
		mcp("gitlab__merge_merge_request"),
		mcp("gitlab__create_release"),
		mcp("git__git_push"),
		mcp("docker__push_image"),
		mcp("registry__publishPackage"),
	} {
		worker.Hook(payload).Denies("push, publish, release or merge")
		outside.Hook(payload).Passes()
	}
	for _, payload := range []string{
		kit.Bash("git push --dry-run; gh pr view; git stash push -m 'git push'"),
		kit.Bash("npm run release -- --dry-run"),
		kit.Bash("npm run release:notes && npm run e2e"),
		kit.Bash("sh test.sh"),
		mcp("github__get_latest_release"),
		mcp("gitlab__create_merge_request"),
		mcp("git__git_merge"),
		mcp("git__git_stash_push"),
		mcp("phone__push_notification"),
		kit.Claude("mcp__sentry__create_release", `{"version":"1"}`),
		kit.Claude("mcp__git__git_push", `{"dryRun":true}`),
	} {
		worker.Hook(payload).Passes()
	}
	kit.Contains(t, outside.Read(auditFile), "loop.publish")
}

func TestAnApprovalToMergeCoversOnlyThatPullRequest(t *testing.T) {
	w := world(t)
	worker := w.With(w.StartLoop().As("worker")...)
	merge := kit.Claude("mcp__github__merge_pull_request", `{"pullNumber":71}`)
	worker.Hook(merge).Denies()
	w.Run("loopguard", "pending").Want(0, "merge_pull_request", "71")
	w.Run("loopguard", "approve").Want(0)
	worker.Hook(strings.Replace(merge, "71", "72", 1)).Denies()
	worker.Hook(merge).Passes()
}
