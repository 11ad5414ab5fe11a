package upgrade

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"loopguard/internal/config"
	"loopguard/internal/history"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
)

// damageNote is the file, in a run's folder, that says why the run cannot be converted. It spares every later command
// the attempt.
const damageNote = "not-converted"

// Runs converts the runs of the workspace root, if it has an old store. A run that has to be left is no error.
func Runs(ctx context.Context, root string) (err error) {
	for _, home := range slices.Compact([]runs.Home{runs.InTree(root), runs.Find(root)}) {
		if slices.ContainsFunc(sitesOf(home, root), site.hasStore) {
			err = errors.Join(err, Home(ctx, home, root))
		}
	}
	return err
}

// Home converts the runs that the workspace root has in home, with the tasks of its backlogs.
func Home(ctx context.Context, home runs.Home, root string) (err error) {
	isInTree := home == runs.InTree(root)
	if !isInTree && !home.IsInStateFolder() {
		return nil // It is someone else's, and is only ever read.
	}
	into := home.History(config.Saves{LimitsUnread: true})
	for _, s := range sitesOf(home, root) {
		if ready, areAll := s.survey(); len(ready) == 0 && (!areAll || !s.hasStore()) {
			continue
		}
		err = errors.Join(err, alone(into, func(w *timeline.Writing) error { return s.convert(ctx, w) }))
		if err == nil && isInTree {
			err = home.Sweep(into.Settings) // The look at today's files must leave no copies in the tree.
		}
	}
	if err != nil {
		return hint.Add(fmt.Errorf("converting the runs in %s: %w", home, err), fix)
	}
	return nil
}

// WhyLeft explains why Home has left the run in the folder dir as it was, though it returned no error.
func WhyLeft(dir string) error {
	const longest = 1 << 16
	note := filepath.Join(dir, damageNote)
	if reason, err := store.ReadFile(note, longest); err == nil {
		return hint.Add(errors.New(string(reason)), "to have it tried again, remove "+note)
	}
	err := errors.New("it is still in use, or is kept in another state folder")
	return hint.Add(err, "try again when it has ended, with the HOME that it was started with")
}

// site is a folder of runs that share one old store: a workspace's, or one task's.
type site struct {
	home runs.Home
	// root is the workspace, and dir the folder that the runs work in. For a task, that is its worktree.
	root, dir string
	// backlog is the folder of a task's backlog, or "".
	backlog string
}

func sitesOf(home runs.Home, root string) []site {
	sites := []site{{home: home, root: root, dir: root}}
	for _, run := range foldersIn(home.Run("")) {
		for _, item := range foldersIn(filepath.Join(run, "items")) {
			sites = append(sites, site{home: runs.Home(item), root: root, dir: runs.Home(item).Root(), backlog: run})
		}
	}
	return sites
}

func foldersIn(dir string) (folders []string) {
	entries, _ := os.ReadDir(dir) // Without the folder there are none.
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}

func (s site) hasStore() bool { return workspace.Exists(s.home.Path(runs.OldStore)) }

// survey returns the runs that can be converted now, and reports whether no other may need the old store.
func (s site) survey() (ready []runRecord, areAll bool) {
	if _, err := os.ReadDir(s.home.Run("")); err != nil && !store.Missing(err) || s.isInBusyBacklog() {
		return nil, false
	}
	areAll = true
	for _, dir := range foldersIn(s.home.Run("")) {
		switch r, err := loadRecord(dir); {
		case store.Missing(err), err == nil && r.isConverted():
		case err != nil, r.isInUse(s.dir), workspace.Exists(filepath.Join(dir, damageNote)):
			areAll = false
		case r.isOld():
			ready = append(ready, r)
		}
	}
	return ready, areAll
}

// isInBusyBacklog reports whether the site is a task's, which another process may take up at any moment.
func (s site) isInBusyBacklog() bool {
	if s.backlog == "" {
		return false
	}
	backlog, err := loadRecord(s.backlog)
	return err != nil || backlog.isInUse(s.root)
}

// convert converts the runs that are ready, and removes the old store if they were the last to need it.
func (s site) convert(ctx context.Context, w *timeline.Writing) error {
	ready, _ := s.survey() // Another process may have got here first.
	if len(ready) > 0 {
		if err := s.convertRuns(ctx, w, ready); err != nil {
			return err
		}
	}
	if left, areAll := s.survey(); len(left) > 0 || !areAll {
		return nil
	}
	return os.RemoveAll(s.home.Path(runs.OldStore))
}

func (s site) convertRuns(ctx context.Context, w *timeline.Writing, records []runRecord) (err error) {
	var c *converter
	if dirs := findRepositories(s.home); len(dirs) > 0 {
		scratch := w.Path("staged", "upgrade")
		defer os.RemoveAll(scratch)
		if c, err = s.openConverter(ctx, w, dirs, scratch); err != nil {
			return err
		}
	}
	for _, r := range records {
		err := s.convertRun(w, c, r)
		if errors.Is(err, errDamaged) {
			c = newConverter(c.old, c.w, c.now)
			err = store.WriteFile(filepath.Join(filepath.Dir(r.path), damageNote), []byte(err.Error()), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s site) openConverter(
	ctx context.Context, w *timeline.Writing, dirs []string, scratch string,
) (*converter, error) {
	old, err := openSnapshots(ctx, dirs, scratch)
	if err != nil {
		return nil, err
	}
	now := present{dir: s.dir, nodes: map[string]tree.Node{}}
	if workspace.IsDir(s.dir) {
		scanned, err := w.Scanner(s.dir, s.dir).Take(ctx, w.Writer)
		if err != nil {
			return nil, err
		}
		now.Checkpoint = scanned.Checkpoint
	}
	err = tree.Walk(w.Blobs(), now.Root, func(n tree.Located) bool {
		now.nodes[n.Path] = n.Node
		return true
	})
	return newConverter(old, w.Writer, now), err
}

func (s site) convertRun(w *timeline.Writing, c *converter, r runRecord) error {
	run := runConverter{converter: c, names: map[string]tree.Name{}}
	converted, err := run.convertSteps(r.Steps)
	if err != nil {
		return err
	}
	if len(run.held) > 0 {
		// The entry is dated today, or the history's limit of days could end at once what the old release had kept.
		e := timeline.NewEntry(timeline.Run, s.root, history.RunLabel(r.Options.Task))
		e.ID, e.Spans = r.ID, spansOf(e.Name(s.dir), r.Steps, converted)
		// A task that still has its snapshots has work that is in no commit.
		e.Run = timeline.RunFacts{Held: run.held, CanResume: r.Status != "done" || s.backlog != ""}
		if err := w.Put(e); err != nil {
			return err
		}
		if err := flush(w, e); err != nil {
			return err
		}
	}
	// The old release may have resumed the run meanwhile.
	if now, err := loadRecord(filepath.Dir(r.path)); err != nil || !now.Updated.Equal(r.Updated) || now.isInUse(s.dir) {
		return nil
	}
	return r.rewrite(converted)
}
