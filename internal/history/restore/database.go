package restore

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/proc"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// This file keeps a rewind or an undo from replacing a database that is in use. The program that has it open would go
// on writing to the old file, or apply its log to the new one, and either loses data.

const sqliteHeader = "SQLite format 3\x00"

var (
	databaseEndings = []string{".db", ".db3", ".sqlite", ".sqlite3", ".duckdb", ".mdb", ".rdb", ".realm"}
	// sideEndings follow the name of a database in the files that belong to it.
	sideEndings = []string{"-wal", "-shm", "-journal", ".wal"}
)

// databaseOf returns the database that a path is, or belongs to, or "".
func databaseOf(path string) string {
	for _, ending := range sideEndings {
		if database, isSide := strings.CutSuffix(path, ending); isSide && workspace.Exists(database) {
			return database
		}
	}
	hasSide := func(ending string) bool { return workspace.Exists(path + ending) }
	if slices.Contains(databaseEndings, filepath.Ext(path)) || slices.ContainsFunc(sideEndings, hasSide) {
		return path
	}
	return ""
}

// belongsTo reports whether a path is one of the files that a database keeps beside itself.
func belongsTo(path, database string) bool {
	ending, isBeside := strings.CutPrefix(path, database)
	return isBeside && slices.Contains(sideEndings, ending) && isDatabase(database)
}

// LogsOf lists the files that a database has beside itself. It lists none for any other file.
func LogsOf(database string) (logs []string) {
	for _, ending := range sideEndings {
		if log := database + ending; workspace.Exists(log) && isDatabase(database) {
			logs = append(logs, log)
		}
	}
	return logs
}

// isDatabase tells a database from a file that only has a neighbour with such a name, as notes has notes-journal.
func isDatabase(path string) bool {
	if slices.Contains(databaseEndings, filepath.Ext(path)) {
		return true
	}
	f, _, err := store.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start := make([]byte, len(sqliteHeader))
	_, err = io.ReadFull(f, start)
	return err == nil && string(start) == sqliteHeader
}

// removeStaleLogs adds the removal of each log that belongs to a database which a step replaces, unless a wish says
// what should be there. The next program to open the database would apply that log, and so damage it.
func (p *Plan) removeStaleLogs(wishes []Wish) {
	for _, step := range slices.Clone(p.Steps) {
		if step.Now.Kind != tree.File || step.Want.Kind != tree.File || step.Now.SameContent(step.Want) {
			continue
		}
		for _, log := range LogsOf(step.Path) {
			now, err := Look(log)
			isWished := func(w Wish) bool { return w.Path == log }
			if err == nil && now.Kind == tree.File && !slices.ContainsFunc(wishes, isWished) {
				now.Ignored = step.Want.Ignored
				p.Steps = append(p.Steps, Step{Wish: Wish{Path: log}, Now: now})
			}
		}
	}
}

// spareOpenDatabases drops the steps that would touch a database that is open, or one of its files.
func (p *Plan) spareOpenDatabases() {
	isOpen := map[string]bool{}
	p.Steps = slices.DeleteFunc(slices.Clone(p.Steps), func(step Step) bool {
		database := databaseOf(step.Path)
		if database == "" || step.Now.Kind == tree.Folder || !workspace.Exists(database) {
			return false
		}
		if _, isKnown := isOpen[database]; !isKnown {
			if isOpen[database] = p.isInUse(database); isOpen[database] {
				p.Spared = append(p.Spared, Note{database, "is a database that is open"})
			}
		}
		return isOpen[database]
	})
}

// isInUse asks the system where it can be asked. A log beside the database is a sign too, unless the plan deals with
// that log as well: it is then one that a killed program has left.
func (p *Plan) isInUse(database string) bool {
	isOpen, canTell := proc.IsOpen(database)
	return isOpen || slices.ContainsFunc(sideEndings, func(ending string) bool {
		isPlanned := slices.ContainsFunc(p.Steps, func(step Step) bool { return step.Path == database+ending })
		return workspace.Exists(database+ending) && (!canTell || !isPlanned)
	})
}
