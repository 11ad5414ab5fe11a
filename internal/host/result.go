package host

import (
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host/rawjson"
)

// resultText returns all the text in the parts of a tool's result, whatever their shape, so that two results can be
// compared.
func resultText(parts ...gjson.Result) string {
	// Below this depth the JSON is taken as it stands, since each level scans the text again.
	const deepest = 4
	var text strings.Builder
	for _, part := range parts {
		flatten(&text, rawjson.Unwrap(part), deepest)
	}
	return text.String()
}

// flatten writes each string or number in value on a line of its own, down to that many levels.
func flatten(text *strings.Builder, value gjson.Result, levels int) {
	if levels == 0 || value.Type != gjson.JSON {
		text.WriteString(value.String())
		text.WriteByte('\n')
		return
	}
	value.ForEach(func(key, part gjson.Result) bool {
		if !isBookkeeping(key.Str) {
			flatten(text, part, levels-1)
		}
		return true
	})
}

// isBookkeeping reports whether the host adds this member to a result. Such a member may differ between two results
// that are otherwise the same.
func isBookkeeping(key string) bool {
	return oneOf(key, "backgroundTaskId", "persistedOutputPath", "outputPath", "toolTelemetry", "title", "description")
}
