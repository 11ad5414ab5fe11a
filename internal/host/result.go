package host

import (
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host/rawjson"
)

// resultText is all that the parts of a tool's result say, whatever their shape.
func resultText(parts ...gjson.Result) string {
	const deepest = 4 // below that the JSON stands as it is, since each level scans it again
	var text strings.Builder
	for _, part := range parts {
		flatten(&text, rawjson.Unwrap(part), deepest)
	}
	return text.String()
}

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

// isBookkeeping knows the members of a result that the host adds, and that differ though the result does not.
func isBookkeeping(key string) bool {
	return oneOf(key, "backgroundTaskId", "persistedOutputPath", "outputPath", "toolTelemetry", "title", "description")
}
