package store

import (
	"strings"

	"github.com/tidwall/gjson"
)

// MayBeTooDeep reports whether JSON has so many brackets that a parser which
// recurses could overflow the stack, which cannot be recovered from.
func MayBeTooDeep(text string) bool {
	return strings.Count(text, "[")+strings.Count(text, "{") > 100_000
}

// IsJSON reports whether text is a valid object or list that is safe to parse.
func IsJSON(text string) bool {
	return strings.IndexAny(strings.TrimSpace(text), "{[") == 0 && !MayBeTooDeep(text) && gjson.Valid(text)
}
