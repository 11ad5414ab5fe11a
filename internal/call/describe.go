package call

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Describe puts each effect into words.
func (e *Effects) Describe() []string {
	lines := []string{}
	add := func(text string, later bool) {
		if later {
			text += ", later"
		}
		lines = append(lines, Show(text))
	}
	for _, w := range e.Writes {
		add(w.String(), w.Later)
	}
	for _, w := range e.ScriptWrites {
		add(w.String()+", in a package script", w.Later)
	}
	for _, s := range e.Signals {
		add("signal "+s.Targets.String(), s.Later)
	}
	for _, s := range e.Services {
		add(s.String(), s.Later)
	}
	for _, d := range e.Dangers {
		add(d.Key.Describe(), false)
	}
	if slices.ContainsFunc(e.Discards, func(d Discard) bool { return d.Kind != InTheWay }) {
		add(GitDiscard.Describe(), false)
	}
	for _, answer := range e.Answers {
		add("act for a person: loopguard "+answer, false)
	}
	if e.ChangesBacklog {
		add("change a backlog's tasks", false)
	}
	if e.StartsLoop {
		add("start a loop", false)
	}
	return slices.Compact(lines)
}

func (w Write) String() string {
	// Programs read these words in explain --json, so they stay fixed: only rm and its like are said to remove.
	text := "write " + filepath.Clean(w.Path)
	byRmdir := w.By != nil && w.By.Words[0] == "rmdir"
	if w.Op == Remove && (w.Entry || w.Tree) && !byRmdir {
		text = "remove " + filepath.Clean(w.Path)
	}
	if w.Tree {
		text += " and all below it"
	}
	if w.AfterFailedCd {
		text += ", since the cd fails"
	}
	if w.Remote {
		text += ", elsewhere"
	}
	return text
}

func (s Service) String() string {
	verb := "stop or restart"
	if s.Starts {
		verb = "start"
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", verb, s.Manager, s.Name))
}

func (p Processes) String() string {
	var terms []string
	add := func(set bool, text string) {
		if set {
			terms = append(terms, text)
		}
	}
	add(p.Host, "the shell's parent")
	add(len(p.PIDs) > 0, fmt.Sprint("pid ", p.PIDs))
	add(len(p.Parents) > 0, fmt.Sprint("parent ", p.Parents))
	add(len(p.Groups) > 0, fmt.Sprint("group ", p.Groups))
	add(len(p.Sessions) > 0, fmt.Sprint("session ", p.Sessions))
	add(len(p.Users) > 0, fmt.Sprint("user ", p.Users))
	for _, f := range p.Filters {
		add(!f.Invert, fmt.Sprintf("%s matches /%s/", f.On, f.Pattern))
		add(f.Invert, fmt.Sprintf("%s does not match /%s/", f.On, f.Pattern))
	}
	add(p.Newest, "the newest")
	add(p.Oldest, "the oldest")
	add(p.SparesAncestors, "not its own ancestors")
	if terms == nil {
		return "every process"
	}
	return "processes: " + strings.Join(terms, ", ")
}
