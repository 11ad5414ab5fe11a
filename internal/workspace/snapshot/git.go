package snapshot

import (
	"context"

	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// git works on the private repository.
func (s *Store) git(ctx context.Context) git.Git {
	return git.Isolated(ctx, s.root).WithEnv("GIT_DIR="+s.gitDir, "GIT_WORK_TREE="+s.root).With(
		"core.quotePath=false", "core.compression=1", "index.version=4",
		// A larger file is streamed and is diffed as binary, which bounds git's memory.
		"core.bigFileThreshold=16m", "core.packedGitWindowSize=8m", "core.packedGitLimit=32m",
	)
}

// reader is for commands that need only objects. It spares them loading the index.
func (s *Store) reader(ctx context.Context) git.Git {
	if !s.mended && workspace.Exists(s.own("objects")) {
		s.mended = s.mend() == nil // from a sandbox it can only be read
	}
	return s.git(ctx).WithEnv("GIT_INDEX_FILE=" + s.own("no-index"))
}
