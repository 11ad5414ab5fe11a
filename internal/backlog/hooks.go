package backlog

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"loopguard/internal/loop"
	"loopguard/internal/sys/hint"
)

// This file runs the user's git hooks at a landing.

// errMissingHook would stop every other task in the same way.
var errMissingHook = errors.New("no commit is made without it")

// runHooks runs pre-commit and commit-msg as git commit would, with HEAD at tip and the work staged. It returns the
// message as the hooks have left it.
func (sh landingShell) runHooks(ctx context.Context, tip, message string) (string, error) {
	preCommit, err := sh.findHook("pre-commit")
	if err != nil {
		return "", err
	}
	commitMsg, err := sh.findHook("commit-msg")
	if err == nil && preCommit != "" {
		err = sh.runPreCommit(ctx, preCommit, tip)
	}
	if err != nil || commitMsg == "" {
		return message, err
	}
	file := sh.checkout.MessageFile()
	if err := os.WriteFile(file, []byte(foldLongLines(message)), 0o600); err != nil {
		return "", err
	}
	if err := sh.runHook(ctx, "commit-msg", commitMsg, file); err != nil {
		return "", err
	}
	edited, err := os.ReadFile(file)
	return strings.TrimSpace(string(edited)) + "\n", err
}

func (sh landingShell) findHook(name string) (string, error) {
	program, err := sh.checkout.Hook(name)
	if err != nil {
		const fix = `have set-up make it, with run_loop --resume --setup "COMMAND"`
		return "", hint.Add(errors.Join(err, errMissingHook), fix)
	}
	return program, nil
}

// runPreCommit runs the hook, and stages what it rewrites. Some hooks fail whenever they have rewritten a file, so such
// a hook is run once more, as a person would.
func (sh landingShell) runPreCommit(ctx context.Context, program, tip string) error {
	const mostRuns = 2
	// What set-up has done to tracked files is no part of the task.
	editedBySetUp, err := sh.checkout.Edited()
	if err != nil {
		return err
	}
	madeBySetUp, err := sh.checkout.Untracked()
	if err != nil {
		return err
	}
	for run := 1; ; run++ {
		failure := sh.runHook(ctx, "pre-commit", program)
		rewritten, err := sh.rewrittenByHook(editedBySetUp)
		// A hook's git add -A must not commit these, since they may be copies of the user's secrets.
		rewritten = slices.DeleteFunc(rewritten, func(path string) bool { return slices.Contains(madeBySetUp, path) })
		if err == nil {
			err = sh.checkout.Stage(rewritten)
		}
		if err == nil {
			err = sh.checkout.Show(tip)
		}
		if err != nil {
			return err
		}
		if failure == nil || len(rewritten) == 0 || run == mostRuns {
			return failure
		}
	}
}

// rewrittenByHook lists the files that a hook has changed. One that set-up had changed counts only if the hook has
// staged it.
func (sh landingShell) rewrittenByHook(editedBySetUp []string) ([]string, error) {
	edited, err := sh.checkout.Edited()
	if err != nil {
		return nil, err
	}
	staged, err := sh.checkout.StagedByOthers()
	isNotTheHooks := func(path string) bool {
		return slices.Contains(editedBySetUp, path) && !slices.Contains(staged, path)
	}
	return slices.DeleteFunc(edited, isNotTheHooks), err
}

// runHook starts a hook by way of sh, which like git also runs a script that has no "#!" line.
func (sh landingShell) runHook(ctx context.Context, name, program string, args ...string) error {
	job := sh.job
	job.Dir = sh.checkout.Dir
	job.Argv = append([]string{"sh", "-c", `exec "$@"`, name, program}, args...)
	job.Env = append(slices.Clone(job.Env), "GIT_EDITOR=:")
	return sh.run(ctx, loop.HookFailed, "the project's "+name+" hook", job)
}
