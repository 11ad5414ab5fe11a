package program

import (
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
)

// MostWork allows for the one step that crosses the limit.
const MostWork = maxWork + 17*MaxText

func (a *Analysis) Work() int  { return a.work }
func (a *Analysis) Depth() int { return a.depth }

// Row is one row of the tables, as tests see it.
type Row struct {
	Call     string // roughly how it is called
	programs []string
	table, i int
}

func (a *Analysis) Rows() []Row {
	var rows []Row
	for t, table := range a.tables {
		for i, r := range table {
			programs := strings.Fields(r.name)
			call := fmt.Sprint(programs[0], " ", r.verbs, " ", list.First(strings.Fields(r.when)))
			rows = append(rows, Row{call, programs, t, i})
		}
	}
	return rows
}

// IsNamedIn reports whether a command may reach the row, which saves trying every case on it.
func (r Row) IsNamedIn(command string) bool {
	return slices.ContainsFunc(r.programs, func(name string) bool {
		return strings.Contains(command, strings.Trim(strings.TrimPrefix(name, "git-"), "*"))
	})
}

// Drop takes a row away from this analysis alone.
func (a *Analysis) Drop(r Row) {
	a.tables[r.table] = slices.Concat(a.tables[r.table][:r.i], a.tables[r.table][r.i+1:])
}
