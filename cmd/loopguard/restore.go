package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/history"
	"loopguard/internal/history/timeline"
	"loopguard/internal/host"
	"loopguard/internal/sys/text"
)

const restoreHint = "loopguard saves --all lists every save, and loopguard history this workspace's turns and runs too"

func restoreCommand() *cobra.Command {
	const summary = "put back an entry's files; by default the newest save, or the newest other version of PATH"
	var dryRun bool
	cmd := ui.Command("restore [ID] [PATH]...", summary, func(operands []string) error {
		return restoreFiles(context.Background(), operands, dryRun)
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what it would do")
	return cmd
}

func restoreFiles(ctx context.Context, operands []string, dryRun bool) error {
	a, err := openArchive()
	if err != nil {
		return err
	}
	versions, err := a.versionsFor(ctx, operands)
	if err != nil {
		return err
	}
	for _, v := range versions {
		err = errors.Join(err, a.putBack(ctx, v, dryRun))
	}
	return err
}

// versionsFor finds what each operand asks for, before anything is changed.
func (a archive) versionsFor(ctx context.Context, operands []string) ([]history.Version, error) {
	entries := readable(a.All())
	named, paths, err := splitOperands(entries, operands)
	switch {
	case err != nil:
		return nil, err
	case named.ID != "":
		return a.versionsIn(a.withAnEnd(ctx, named), paths)
	case len(paths) > 0:
		return a.newestVersions(entries, paths)
	}
	if saves := a.savesHere(entries); len(saves) > 0 {
		return a.versionsIn(saves[0], nil)
	}
	fix := "loopguard rewind takes back the last turn; " + savesHint
	return nil, ui.Usage(errors.New("nothing has been saved in this workspace"), fix)
}

// withAnEnd compares a turn that is still open with the present, so that the files that it changed are known.
func (a archive) withAnEnd(ctx context.Context, e timeline.Entry) timeline.Entry {
	if e.OpenSpan() == nil {
		return e
	}
	current, _ := a.Current(ctx) // The user has been warned of the entries that cannot be read.
	if ended, found := withID(current, e.ID); found {
		return ended
	}
	return e
}

// versionsIn returns the one version that an entry has of the typed paths or, without any, of all its files.
func (a archive) versionsIn(e timeline.Entry, paths []string) ([]history.Version, error) {
	for _, path := range paths {
		if v := a.VersionOf(e, a.places(path)); v.Err == nil && !v.Holds() {
			return nil, ui.Usage(fmt.Errorf("the %s %s does not hold %q", kindOf(e), e.ID, path), restoreHint)
		}
	}
	return []history.Version{a.VersionOf(e, a.places(paths...))}, nil
}

// newestVersions finds the newest other version of each typed path. Those from the same side of one entry are joined,
// so that one command takes them back.
func (a archive) newestVersions(entries []timeline.Entry, paths []string) (versions []history.Version, err error) {
	for _, path := range paths {
		v, found := a.NewestOther(entries, a.places(path))
		if !found {
			return nil, ui.Usage(fmt.Errorf("no save has the ID, or holds the path, %q", path), restoreHint)
		}
		i := slices.IndexFunc(versions, func(other history.Version) bool {
			return other.Entry.ID == v.Entry.ID && other.IsEnd == v.IsEnd
		})
		if i < 0 {
			versions = append(versions, v)
		} else {
			versions[i] = joined(versions[i], v)
		}
	}
	return versions, nil
}

// joined returns a version with the files of another added to it.
func joined(v, other history.Version) history.Version {
	isWished := map[string]bool{}
	for _, wish := range v.Wishes {
		isWished[wish.Path] = true
	}
	for _, wish := range other.Wishes {
		if !isWished[wish.Path] {
			v.Wishes = append(v.Wishes, wish)
		}
	}
	v.Only = slices.Concat(v.Only, other.Only)
	v.Err = errors.Join(v.Err, other.Err)
	return v
}

// kindOf names an entry as the list of saves does, to which what a restore has replaced is a save too.
func kindOf(e timeline.Entry) timeline.Kind {
	if history.IsSave(e) {
		return timeline.Save
	}
	return e.Kind
}

// putBack restores one version, and says what it has done.
func (a archive) putBack(ctx context.Context, v history.Version, dryRun bool) error {
	e, side := v.Entry, "before"
	if v.IsEnd {
		side = "after"
	}
	fmt.Printf("%s %s, from %s: %s\n", kindOf(e), text.Line(e.ID), side, labelOf(e))
	if v.Err != nil {
		return failure(fmt.Errorf("nothing was restored: %w", v.Err), restoreHint)
	}
	done, err := a.Restore(ctx, v, dryRun)
	if errors.Is(err, history.ErrUnsaved) {
		return a.storeFailure(fmt.Errorf("nothing was restored, since %w", err))
	}
	ui.PrintOutcome(done, a.telling(dryRun))
	if done.IsEmpty() {
		a.sayWhyNothingChanged(v)
	}
	if e.Partial {
		fmt.Println("This save is partial: a limit or a failure left some files out.")
	}
	if err != nil { // The files are back, but the turns that they belong to could not be marked.
		err = a.storeFailure(err)
	}
	if len(v.Only) == 0 {
		err = errors.Join(err, a.bringBackCommits(ctx, e, dryRun))
	}
	if failed := done.Failures(); failed > 0 {
		problem := errors.New(text.Count(failed, "file") + " cannot be restored")
		err = errors.Join(err, failure(problem, "put that right, then run "+commandToRetry(v)))
	}
	return err
}

func (a archive) sayWhyNothingChanged(v history.Version) {
	switch kept := a.shown(v.KeptFiles()); {
	case len(kept) > 0:
		fmt.Printf("None of its files is missing. These differ from it, and were left as they are: %s\n",
			text.Line(text.Few(kept, namesOnALine)))
		fmt.Printf("To replace one, name it: loopguard restore %s %s\n",
			text.Line(v.Entry.ID), text.Line(host.ShellQuote(kept[0])))
	case len(v.Wishes) > 0:
		fmt.Println("Its files are as they were then; loopguard saves lists the earlier saves.")
	case len(v.Entry.Commits) == 0:
		fmt.Println("It has no file to put back, and restore removes nothing that a turn or a run has added.")
	}
}

// commandToRetry names the entry, since a bare restore would now find the save of what this one has replaced.
func commandToRetry(v history.Version) string {
	if len(v.Only) > 0 {
		return "loopguard restore " + v.Entry.ID + " with the same paths"
	}
	return "loopguard restore " + v.Entry.ID
}

// bringBackCommits returns the objects of a save's commits to their repositories, and prints the git command that
// names each commit again.
func (a archive) bringBackCommits(ctx context.Context, e timeline.Entry, dryRun bool) error {
	failed := 0
	for _, c := range e.Commits {
		if !dryRun {
			if err := a.RestoreCommit(ctx, e, c); err != nil {
				failed++
				ui.Warn(program, commitName(c)+": "+err.Error())
				continue
			}
		}
		fmt.Printf("to get back %s: %s\n", commitName(c), text.Line(a.gitCommand(e, c)))
	}
	if failed == 0 {
		return nil
	}
	err := errors.New(text.Count(failed, "commit") + " cannot be brought back")
	return failure(err, "a clone or a remote may still have what is missing; fetch it, and restore again")
}

// gitCommand returns the command that gives a commit a name again. It only adds a name, so it can lose nothing.
func (a archive) gitCommand(e timeline.Entry, c timeline.Commit) string {
	command := "git "
	if repo := e.Place(c.Repo); repo != a.Root {
		command += "-C " + host.ShellQuote(repo) + " "
	}
	switch {
	case c.Stash:
		return command + "stash store -m restored " + c.ID
	case c.Branch != "":
		return command + "branch " + host.ShellQuote(c.Branch) + " " + c.ID
	}
	return fmt.Sprintf("%sbranch restored-%.7s %s", command, c.ID, c.ID)
}
