package host

import (
	"slices"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

// Tools names a host's tools by what they do. Any other tool has no effects.
type Tools struct {
	Edit []string // they take a path or a patch
}

// Hosts spell the same argument in many ways, and change the spelling between
// versions, but no spelling means two things. So one list serves them all.
var pathKeys = []string{
	"file_path", "notebook_path", "path", "filePath",
	"TargetFile", "Path", "AbsolutePath", "NotebookPath",
}

// read fills in what the tool call asks for.
func (t *Tools) read(c *call.Call, name string, args gjson.Result) {
	c.Tool = name
	if slices.Contains(t.Edit, name) {
		c.Actions = edits(args)
	}
}

func edits(args gjson.Result) []call.Action {
	return []call.Action{{Kind: call.Edit, Text: fromURI(unquote(fields(args).text(pathKeys...)))}}
}

// unquote undoes the second JSON encoding that some builds give to argument values.
func unquote(text string) string {
	if len(text) > 1 && text[0] == '"' && gjson.Valid(text) {
		return gjson.Parse(text).Str
	}
	return text
}
