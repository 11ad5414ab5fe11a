package tasklist

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/text"
)

// giveKeys gives a task with no ID its title as its key, and tells tasks with the same key apart by their order.
func (r *reading) giveKeys() {
	isTaken := map[string]bool{}
	counts := map[string]int{}
	for _, t := range r.drafts {
		key := cmp.Or(t.Key, strings.Join(strings.Fields(t.Title), " "))
		t.names = append(t.names, key)
		for t.Key = key; isTaken[t.Key]; {
			counts[key]++
			t.Key = fmt.Sprintf("%s (%d)", key, counts[key]+1)
		}
		isTaken[t.Key] = true
	}
}

// link turns the drafts into numbered tasks. It refuses a list that could not be carried out.
func (r *reading) link(path string) (List, error) {
	if err := cmp.Or(r.checkLength(), r.resolveNeeds()); err != nil {
		return List{}, fmt.Errorf("%s: %w", path, err)
	}
	ordered, err := r.inOrder()
	if err != nil {
		return List{}, fmt.Errorf("%s: %w", path, err)
	}
	r.spreadHolds(ordered)
	if r.impliesOrder {
		keepDirect(ordered)
	}
	if r.keepsPlaces {
		ordered = r.drafts
	}
	list := r.List
	list.Path, list.Tasks = path, number(ordered)
	list.countRepeats()
	return list, nil
}

func (r *reading) checkLength() error {
	open := 0
	for _, t := range r.drafts {
		if t.Skip == "" {
			open++
		}
	}
	switch {
	case len(r.drafts) == 0 && r.Format != "todo" && r.Format != "fixplan":
		return hint.Add(fmt.Errorf("the list has no items in the format %s", r.Format), knownFormats())
	case len(r.drafts) == 0:
		return hint.Add(errors.New("the list has no items"), `start each task on a line of its own with "- [ ] "`)
	case open > MostItems:
		return hint.Add(fmt.Errorf("the list has %d items to do, and the most is %d", open, MostItems), "split it")
	}
	return nil
}

// resolveNeeds finds the tasks that each one names. A task that will not be run may name one that is gone.
func (r *reading) resolveNeeds() error {
	named := map[string][]*draft{}
	for _, t := range r.drafts {
		for _, name := range t.names {
			named[name] = append(named[name], t)
		}
	}
	for _, t := range r.drafts {
		for _, name := range t.needs {
			if named[name] == nil && t.Skip == "" {
				err := fmt.Errorf("%s waits for %s, and there is no such item", t.describe(), name)
				return hint.Add(err, "correct that dependency, or take it out")
			}
			t.after = append(t.after, named[name]...)
		}
	}
	return nil
}

func (t *draft) describe() string {
	if t.line > 0 {
		return fmt.Sprintf("line %d: %q", t.line, text.Clip(t.Title, 60))
	}
	return t.Key
}

// inOrder returns the drafts in the order of work: at each turn, the first one that waits for nothing more.
func (r *reading) inOrder() ([]*draft, error) {
	waiting := make([]int, len(r.drafts))
	followers := map[*draft][]int{}
	var ready []int
	for i, t := range r.drafts {
		for _, earlier := range t.after {
			followers[earlier] = append(followers[earlier], i)
		}
		if waiting[i] = len(t.after); waiting[i] == 0 {
			ready = append(ready, i)
		}
	}
	var ordered []*draft
	for len(ready) > 0 {
		t := r.drafts[ready[0]]
		ordered, ready = append(ordered, t), ready[1:]
		for _, i := range followers[t] {
			if waiting[i]--; waiting[i] == 0 {
				at, _ := slices.BinarySearch(ready, i)
				ready = slices.Insert(ready, at, i)
			}
		}
	}
	if len(ordered) == len(r.drafts) {
		return ordered, nil
	}
	if err := r.breakCircle(r.findCircle(waiting)); err != nil {
		return nil, err
	}
	return r.inOrder()
}

// findCircle returns tasks that each wait for the next, and the last for the first. Every task that is still waiting
// waits for another such task, so a walk from any of them comes round.
func (r *reading) findCircle(waiting []int) []*draft {
	isStuck := map[*draft]bool{}
	for i, t := range r.drafts {
		isStuck[t] = waiting[i] > 0
	}
	firstStuck := func(among []*draft) *draft {
		return among[slices.IndexFunc(among, func(t *draft) bool { return isStuck[t] })]
	}
	var path []*draft
	for t := firstStuck(r.drafts); ; t = firstStuck(t.after) {
		if start := slices.Index(path, t); start >= 0 {
			return path[start:]
		}
		path = append(path, t)
	}
}

// breakCircle frees a task of the circle that will not be run, and so waits for nothing. It refuses a circle
// of open tasks.
func (r *reading) breakCircle(circle []*draft) error {
	var names []string
	for i, t := range circle {
		if t.Skip != "" {
			next := circle[(i+1)%len(circle)]
			t.after = slices.DeleteFunc(t.after, func(earlier *draft) bool { return earlier == next })
			return nil
		}
		name := t.Key
		if r.keepsPlaces {
			name = strconv.Itoa(slices.Index(r.drafts, t) + 1)
		}
		names = append(names, name)
	}
	err := fmt.Errorf("items wait for each other in a circle: %s after %s", strings.Join(names, " after "), names[0])
	return hint.Add(err, "take one of those dependencies out, or move the task that it names higher up")
}

// spreadHolds skips what waits for a task that is on hold, since its ground would be missing.
func (r *reading) spreadHolds(ordered []*draft) {
	for _, t := range ordered {
		i := slices.IndexFunc(t.after, func(earlier *draft) bool { return earlier.isOnHold })
		if i >= 0 && t.Skip == "" {
			t.Skip, t.isOnHold = "it waits for "+t.after[i].Key+", which is on hold", true
			r.Warnings = append(r.Warnings, t.Key+" is skipped: "+t.Skip)
		}
	}
}

// keepDirect drops each predecessor that another predecessor already waits for.
func keepDirect(ordered []*draft) {
	places := map[*draft]int{}
	ancestors := make([]big.Int, len(ordered)) // each is a set of places
	for i, t := range ordered {
		places[t] = i
		set := &ancestors[i]
		for _, earlier := range t.after {
			set.Or(set, &ancestors[places[earlier]])
		}
		t.after = slices.DeleteFunc(t.after, func(earlier *draft) bool { return set.Bit(places[earlier]) == 1 })
		for _, earlier := range t.after {
			set.SetBit(set, places[earlier], 1)
		}
	}
}

func number(ordered []*draft) []Task {
	numbers := make(map[*draft]int, len(ordered))
	for i, t := range ordered {
		numbers[t] = i + 1
	}
	tasks := make([]Task, 0, len(ordered))
	for _, t := range ordered {
		for _, earlier := range t.after {
			t.After = append(t.After, numbers[earlier])
		}
		slices.Sort(t.After)
		t.After = slices.Compact(t.After)
		t.Open, t.OpenBoxes = t.Skip == "", len(t.boxes)
		tasks = append(tasks, t.Task)
	}
	return tasks
}
