package main

import (
	"context"
	"os"
	"path/filepath"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/ignore"
	"loopguard/internal/workspace/output"
)

// here returns the folder that run_loop was started in, and the root of its workspace.
func here() (dir, root string, err error) {
	dir, err = os.Getwd()
	if err != nil {
		return "", "", ui.Usage(err, "cd into the project first")
	}
	dir = workspace.Spelling(workspace.Resolve(dir))
	return dir, workspace.Root(dir), nil
}

// rootOfRun returns the workspace for a run that starts in dir. A folder that the repository around it ignores, as a
// dotfiles repository ignores everything, is a workspace of its own: in the repository, nothing there counts as work.
func rootOfRun(dir, root string) string {
	if dir == root {
		return root
	}
	ctx, home := context.Background(), workspace.Resolve(store.Home())
	names := []string{dir}
	if root == home { // a dotfiles repository may ignore every file without ignoring any folder
		names = append(names, dir+"/any-name")
	}
	// check-ignore exits 1 if nothing is ignored, so its error means the same as an empty list.
	ignored, _ := git.In(ctx, root).List(names, "check-ignore", "-z", "--stdin", "--no-index")
	if len(ignored) == 0 || isInOutput(ctx, dir, root) {
		return root
	}
	return dir
}

// isInOutput reports whether dir is, or lies in, a folder of build output or dependencies of the workspace root.
func isInOutput(ctx context.Context, dir, root string) bool {
	rules := ignore.Top(ctx, root)
	for folder := range workspace.Upward(dir) {
		if folder == root {
			break
		}
		holds := func(name string) bool { return workspace.Exists(filepath.Join(folder, name)) }
		if output.IsFolder(folder, holds, func() ignore.Folder { return rules.Below(folder) }) {
			return true
		}
	}
	return false
}
