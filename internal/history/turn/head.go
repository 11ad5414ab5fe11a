package turn

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"loopguard/internal/history/timeline"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// This file finds out what a turn has done to the repository, which a rewind never takes back.

// gitAt names the repository, so that git never takes the one above for a workspace whose own is broken.
func gitAt(ctx context.Context, root string) git.Git {
	return git.In(ctx, root).WithEnv("GIT_DIR=" + filepath.Join(root, ".git"))
}

// ReadHead returns where the workspace's repository stands. It is zero if there is none, or it has no commit.
func ReadHead(ctx context.Context, root string) timeline.Head {
	if !workspace.IsRepository(root) {
		return timeline.Head{}
	}
	lines, err := gitAt(ctx, root).Lines("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	if err != nil || len(lines) != 2 {
		return timeline.Head{}
	}
	head := timeline.Head{Commit: lines[0]}
	if branch, isOnBranch := strings.CutPrefix(lines[1], "refs/heads/"); isOnBranch {
		head.Branch = branch
	}
	return head
}

// followHead returns where a span left HEAD, and the command by which it took in other commits, if it did. Taking such
// a span back would show those commits' changes as reverted, and they are not the agent's.
func followHead(ctx context.Context, root string, span timeline.Span, now timeline.Head) (timeline.Head, string) {
	if workspace.Exists(filepath.Join(workspace.GitDir(root), "MERGE_HEAD")) {
		return now, "merge"
	}
	if now == span.HeadBefore {
		return now, ""
	}
	// Without a reflog there is no telling.
	lines, _ := gitAt(ctx, root).Lines("log", "--walk-reflogs", "-n1000", "--no-show-signature", "--date=unix",
		"--format=%gd %H %gs", "HEAD", "--")
	for _, line := range lines {
		name, rest, _ := strings.Cut(line, " ")
		commit, action, _ := strings.Cut(rest, " ")
		seconds, _ := strconv.ParseInt(strings.Trim(name, "HEAD@{}"), 10, 64)
		if seconds < span.Began.Unix() || commit == span.HeadBefore.Commit {
			break
		}
		if command := mergingCommand(action); command != "" && seconds <= span.Ended.Unix() {
			return now, command
		}
	}
	return now, ""
}

// mergingCommand reads the action in a line of the reflog.
func mergingCommand(action string) string {
	for _, command := range []string{"pull", "merge", "rebase"} {
		if strings.HasPrefix(action, command) || strings.HasPrefix(action, "commit ("+command+")") {
			return command
		}
	}
	return ""
}

// CommitsBetween lists the commits that HEAD has gained from one point to another, newest first, one line for each.
func CommitsBetween(ctx context.Context, root string, before, after timeline.Head) []string {
	if after.Commit == "" || after.Commit == before.Commit {
		return nil
	}
	args := []string{"log", "-n100", "--no-show-signature", "--format=%h %s", "--end-of-options", after.Commit}
	if before.Commit != "" {
		args = append(args, "^"+before.Commit)
	}
	lines, _ := gitAt(ctx, root).Lines(append(args, "--")...) // A commit that is gone does not stay either.
	return lines
}
