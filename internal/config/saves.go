package config

import (
	"strconv"
	"strings"
)

// Saves tunes the copies that the hook takes.
type Saves struct {
	Enabled bool
	Days    int
	MaxSize int64 // in bytes
	// LimitsUnread means that the user's limits could not be read. These defaults may be lower, so they must not be
	// used to remove any save.
	LimitsUnread bool
}

func (s *Saves) read(t table) {
	set(t, "enabled", &s.Enabled, "true or false", func(bool) bool { return true })
	problems := len(t.file.problems)
	t.count("days", &s.Days, 1)
	var size string
	isSize := func(s string) bool { return parseSize(s) > 0 }
	set(t, "max_size", &size, `a size in quotes, such as "500MB" or "2GB"`, isSize)
	if size != "" {
		s.MaxSize = parseSize(size)
	}
	s.LimitsUnread = len(t.file.problems) > problems
}

// parseSize reads a size such as "1.5 GB" or "500MiB" as bytes. It returns 0 for anything else, including a bare
// number, which a user never means as bytes.
func parseSize(size string) int64 {
	size = strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(size)), "B")
	size, isBinary := strings.CutSuffix(size, "I")
	step, scale := 1000.0, 1.0
	if isBinary {
		step = 1024
	}
	unit := 0.0
	for _, prefix := range "KMGT" {
		scale *= step
		if number, ok := strings.CutSuffix(size, string(prefix)); ok {
			size, unit = number, scale
			break
		}
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(size), 64)
	if err != nil || !(number*unit < 1<<62) { // NaN fails this too
		return 0
	}
	return int64(number * unit)
}
