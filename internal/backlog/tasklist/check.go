package tasklist

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/sys/hint"
)

// check refuses a list that could not be carried out.
func check(items []Item) error {
	switch {
	case len(items) == 0:
		return hint.Add(errors.New("the list has no items"), `start each task on a line of its own with "- [ ] "`)
	case len(items) > MostItems:
		return hint.Add(fmt.Errorf("the list has %d items, and the most is %d", len(items), MostItems), "split it")
	}
	const counting = "items count from 1 at the top of the file, ticked ones too"
	for i, item := range items {
		for _, n := range item.After {
			if n < 1 || n > len(items) {
				return hint.Add(fmt.Errorf("item %d is after item %d, and there is no such item", i+1, n), counting)
			}
		}
	}
	if circle := findCircle(items); circle != nil {
		err := fmt.Errorf("items wait for each other in a circle: %s", strings.Join(circle, " after "))
		return hint.Add(err, "take one (after ...) out; "+counting)
	}
	return nil
}

func neverClosed(line int, end string) error {
	err := fmt.Errorf("what line %d opens is never closed, so the items below it would be text", line)
	return hint.Add(err, "close it with "+end)
}

func findCircle(items []Item) []string {
	isClear := make([]bool, len(items)+1)
	var follow func(path []string, n int) []string
	follow = func(path []string, n int) []string {
		name := strconv.Itoa(n)
		if start := slices.Index(path, name); start >= 0 {
			return append(path[start:], name)
		}
		for _, earlier := range items[n-1].After {
			if isClear[earlier] {
				continue
			}
			if circle := follow(append(path, name), earlier); circle != nil {
				return circle
			}
		}
		isClear[n] = true
		return nil
	}
	for i := range items {
		if circle := follow(nil, i+1); circle != nil {
			return circle
		}
	}
	return nil
}
