package host

import (
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/host/rawjson"
)

// foldersAt reads a list of folders.
func foldersAt(o rawjson.Object, key string) []string {
	var paths []string
	for item := range rawjson.Items(o.Get(key)) {
		if item.Str != "" {
			paths = append(paths, fromURI(item.Str))
		}
	}
	return paths
}

// fromURI does without net/url, whose imports every tool call would pay to initialise.
func fromURI(path string) string {
	rest, isURI := strings.CutPrefix(path, "file://")
	if !isURI {
		return path
	}
	parts := strings.Split(rest, "%")
	for i, part := range parts[1:] {
		if b, err := hex.DecodeString(part[:min(2, len(part))]); err == nil && len(b) == 1 {
			parts[i+1] = string(b) + part[2:]
		} else {
			parts[i+1] = "%" + part
		}
	}
	return strings.Join(parts, "")
}

// timeOf is zero for anything but an RFC 3339 time.
func timeOf(value gjson.Result) time.Time {
	t, _ := time.Parse(time.RFC3339, value.Str)
	return t
}

func oneOf(text string, choices ...string) bool { return slices.Contains(choices, text) }
