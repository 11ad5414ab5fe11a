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
	// LimitsUnread means that the user's file may hold other limits than these, so no save is to be removed by them.
	LimitsUnread bool
}

func (s *Saves) read(t table) {
	set(t, "enabled", &s.Enabled, "true or false", func(bool) bool { return true })
	problems := len(t.file.problems)
	t.count("days", &s.Days, 1)
	var size string
	isSize := func(s string) bool { return bytesIn(s) > 0 }
	set(t, "max_size", &size, `a size in quotes, such as "500MB" or "2GB"`, isSize)
	if size != "" {
		s.MaxSize = bytesIn(size)
	}
	s.LimitsUnread = len(t.file.problems) > problems
}

// bytesIn reads a size such as "1.5 GB" or "500MiB". Anything else is 0, and so is a bare number, which is
// never meant as bytes.
func bytesIn(size string) int64 {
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
