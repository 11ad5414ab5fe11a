package backlog

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/call"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/git"
)

// This file makes and verifies the commit of a task, in the landing checkout, which no worker has touched.

// landing is one attempt to make a verified commit. Only one may be under way at a time.
type landing struct {
	// tip is the commit that the work goes on top of.
	tip     string
	work    checkout.Work
	message string
	// item and round are what the commands are told in their environment, and output takes what they print.
	item, round int
	output      io.Writer
}

// verified is a commit that has passed. Its objects are in the landing checkout until it is published from there.
type verified struct {
	commit   string
	warnings []string
	// isEmpty means that the work was done on an older commit, and changed nothing on the tip.
	isEmpty bool
}

// makeCommit puts some work on a tip and commits it with the user's hooks, identity and signature. It then verifies
// that commit as a stranger would get it. It moves no branch. If the work is at fault, the error is a *loop.Refusal.
func (b *backlog) makeCommit(ctx context.Context, l landing) (verified, error) {
	c := b.landingCheckout()
	overlap, err := b.stageOnTip(c, l)
	if err != nil {
		return verified{}, err
	}
	isTicked, err := b.tickList(c, l.item, l.tip)
	if err != nil {
		return verified{}, err
	}
	sh, err := b.newLandingShell(c, l)
	if err != nil {
		return verified{}, err
	}
	if err := sh.setUp(ctx); err != nil {
		return verified{}, err
	}
	message, err := sh.runHooks(ctx, l.tip, noteTick(l.message, isTicked))
	if err != nil {
		return verified{}, err
	}
	result, err := b.commitAsUser(ctx, c, message, l.tip)
	result.isEmpty = overlap.IsWhole
	if err == nil {
		err = c.Show(result.commit)
	}
	if err == nil {
		err = sh.verify(ctx)
	}
	return result, err
}

// stageOnTip resets the landing checkout to the tip, with the work staged. It refuses work that no longer fits there.
func (b *backlog) stageOnTip(c checkout.Checkout, l landing) (none checkout.Overlap, err error) {
	conflicts, err := c.ResetWith(l.tip, l.work)
	if err != nil {
		return none, fmt.Errorf("the landing checkout cannot be made ready: %w", err)
	}
	if len(conflicts) > 0 {
		why := "its work does not apply to the tip, in " + text.Few(conflicts, 20)
		return none, &loop.Refusal{Kind: loop.Conflicted, Why: why}
	}
	lost, err := b.lostReliance(c, l.item, l.work.Base, l.tip)
	if err != nil {
		return none, err
	}
	if len(lost) > 0 {
		why := "it relied on another task's change in " + text.Few(lost, 5)
		return none, &loop.Refusal{Kind: loop.Conflicted, Why: why}
	}
	return b.noteOverlap(c, l.item, l.tip, l.work)
}

// commitAsUser commits what is staged, and signs it if the user signs theirs. Once signing has failed, the rest of the
// session does without, since each try could wait for a passphrase again.
func (b *backlog) commitAsUser(ctx context.Context, c checkout.Checkout, message, tip string) (verified, error) {
	if b.repo.Signs() && b.signingErr == nil {
		commit, err := c.SignedCommit(ctx, message, tip)
		if err == nil || ctx.Err() != nil {
			return verified{commit: commit}, err
		}
		b.signingErr = err
	}
	commit, err := c.Commit(message, tip)
	result := verified{commit: commit}
	if list := b.run.Backlog; b.signingErr != nil {
		const warning = "the commit is not signed; git rebase --force-rebase --gpg-sign %.12s %s signs the branch (%s)"
		cause := text.Clip(text.Line(b.signingErr.Error()), 200)
		result.warnings = []string{fmt.Sprintf(warning, list.Base, list.Branch, cause)}
	}
	return result, err
}

// landingShell runs the commands of one landing.
type landingShell struct {
	place
	verifies *verifyGate
	// job has what all of the commands share.
	job child.Job
}

func (b *backlog) newLandingShell(c checkout.Checkout, l landing) (landingShell, error) {
	sh := landingShell{place: b.placeIn(c), verifies: &b.verifies}
	set, unset, err := sh.Environment()
	sh.job = child.Job{
		Dir:    sh.dir,
		Stdout: l.output,
		Hold:   b.repo.Lock,
		Unset:  slices.Concat(unset, git.RepositoryVariables),
		Env: slices.Concat(set, call.TaskEnv(fmt.Sprint(l.item), c.Dir, b.repo.Root, listFile(b.run)),
			call.RoleEnv(b.run.ItemID(l.item), journal.Verify.Role(), fmt.Sprint(l.round))),
	}
	return sh, err
}

// run runs one program within --timeout. If it fails, the error is a refusal that says what failed, and how.
func (sh landingShell) run(ctx context.Context, kind loop.RefusalKind, what string, job child.Job) error {
	const outputKept = 8 << 10
	bounded, cancel := context.WithTimeout(ctx, sh.options.Timeout)
	defer cancel()
	tail := &child.Tail{Limit: outputKept}
	job.Stdout = io.MultiWriter(tail, job.Stdout)
	job.Stderr = job.Stdout
	refusal := &loop.Refusal{Kind: kind, Why: what + " fails in a fresh checkout of the commit"}
	if _, err := os.Stat(job.Dir); err != nil {
		refusal.Output = "The commit lacks the folder " + filepath.ToSlash(string(sh.options.Dir)) + "."
		return refusal
	}
	exit, err := child.Run(bounded, job)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case bounded.Err() != nil:
		refusal.Why = what + " timed out in a fresh checkout of the commit"
	case err != nil || exit == 0:
		return err
	}
	refusal.Output = tail.String()
	return refusal
}

// runLines runs shell lines until one fails.
func (sh landingShell) runLines(ctx context.Context, kind loop.RefusalKind, what string, lines []string) error {
	for _, line := range lines {
		job := sh.job
		job.Argv = child.Shell(line)
		if err := sh.run(ctx, kind, what, job); err != nil {
			return err
		}
	}
	return nil
}

func (sh landingShell) setUp(ctx context.Context) error {
	var failure error
	err := sh.SetUp(true, func(commands []string) bool {
		failure = sh.runLines(ctx, loop.SetUpFailed, "set-up", commands)
		return failure == nil
	})
	if err != nil {
		return err
	}
	return failure
}

func (sh landingShell) verify(ctx context.Context) (failure error) {
	commands := sh.options.VerifyCommands()
	if len(commands) == 0 {
		return nil
	}
	err := sh.verifies.run(ctx, func() bool {
		failure = sh.runLines(ctx, loop.VerifyFailed, "verify", commands)
		return failure == nil
	})
	if err != nil {
		return err
	}
	return failure
}
