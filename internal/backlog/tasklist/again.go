package tasklist

import (
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/sys/hint"
)

// This file reads a list again that may have been edited, or be half-written.

// ReadAgain reads a list whose format was told from its content the first time. The list keeps that format, since an
// edit may make it look like a near relative of it. A list that has become something else is refused.
func ReadAgain(path, earlierFormat string) (List, error) {
	list, err := Read(path, "")
	switch {
	case err != nil || list.Format == earlierFormat:
		return list, err
	case familyOf(list.Format) == familyOf(earlierFormat):
		return Read(path, earlierFormat)
	}
	err = fmt.Errorf("%s was in the format %s, and now looks like %s", path, earlierFormat, list.Format)
	return List{}, hint.Add(err, "choose with --format NAME")
}

func familyOf(name string) string {
	if i := slices.IndexFunc(formats, func(f format) bool { return f.name == name }); i >= 0 {
		return formats[i].family
	}
	return name
}

// IsCutOff reports whether the list's file is an earlier one that breaks off in the middle of a line, as a write that
// has not finished leaves it.
func (l List) IsCutOff(earlier List) bool {
	rest, isStart := strings.CutPrefix(earlier.text, l.text)
	restOfLine, _, hadLineEnd := strings.Cut(rest, "\n")
	isMidLine := l.text != "" && !strings.HasSuffix(l.text, "\n") && strings.TrimSpace(restOfLine) != ""
	return isStart && isMidLine && hadLineEnd
}
