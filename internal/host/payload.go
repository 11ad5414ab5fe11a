package host

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/host/rawjson"
)

// foldersAt returns the paths in the list under key, any of which may be given as a file: URI.
func foldersAt(o rawjson.Object, key string) []string {
	var paths []string
	for item := range rawjson.Items(o.Get(key)) {
		if item.Str != "" {
			paths = append(paths, fromURI(item.Str))
		}
	}
	return paths
}

// fromURI returns the path in a file: URI, and any other text as it is. It does not use url.Parse, because a host
// may leave a # or a ? in a file's name unescaped.
func fromURI(uri string) string {
	escaped, isURI := strings.CutPrefix(uri, "file://")
	if path, err := url.PathUnescape(escaped); isURI && err == nil {
		return path
	}
	return escaped
}

// timeOf reads an RFC 3339 time, and returns the zero time for anything else.
func timeOf(value gjson.Result) time.Time {
	t, _ := time.Parse(time.RFC3339, value.Str)
	return t
}

func oneOf(text string, choices ...string) bool { return slices.Contains(choices, text) }

// unquoteJSON undoes the second JSON encoding that some hosts give to a string argument.
func unquoteJSON(text string) string {
	if len(text) > 1 && text[0] == '"' && gjson.Valid(text) {
		return gjson.Parse(text).Str
	}
	return text
}
