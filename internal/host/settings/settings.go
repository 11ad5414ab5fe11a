// Package settings reads the files in which hosts keep their settings. A file that cannot be read counts as empty.
package settings

import (
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"loopguard/internal/sys/store"
)

// ReadText returns a file's text, or "" if the file cannot be read.
func ReadText(path string) string {
	const mostSettings = 4 << 20
	data, _ := store.ReadFile(path, mostSettings)
	return store.Text(data)
}

// Read parses a JSON settings file, as Parse does.
func Read(path string) gjson.Result { return Parse(ReadText(path)) }

// Parse parses a JSON object that may have comments and trailing commas. For any other text, the result does not exist.
func Parse(text string) gjson.Result {
	plain := string(pretty.Spec([]byte(text)))
	if parsed := gjson.Parse(plain); store.IsJSON(plain) && parsed.IsObject() {
		return parsed
	}
	return gjson.Result{}
}

// Find returns the value of key, which may be a dotted path, in the first of the files that has it.
func Find(key string, files ...string) (value gjson.Result, file string) {
	for _, file := range files {
		if value := Read(file).Get(key); value.Exists() {
			return value, file
		}
	}
	return gjson.Result{}, ""
}
