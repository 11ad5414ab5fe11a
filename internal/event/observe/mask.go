package observe

import (
	"bytes"
	"encoding/json"

	"loopguard/internal/event/redact"
	"loopguard/internal/sys/text"
)

// conversationField holds the host's name for a conversation. It looks random, and observers tell events apart by it.
const conversationField = "session_key"

// maskStrings masks every string in a valid JSON text, at any depth, so that a field which is added later cannot leak.
// The rest of the text stays as it is.
func maskStrings(payload []byte) []byte {
	var masked []byte
	decoder := json.NewDecoder(bytes.NewReader(payload))
	previous := ""
	for {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			return append(masked, '\n')
		}
		raw := payload[start:decoder.InputOffset()]
		value, isString := token.(string)
		if isString {
			mask := redact.Secrets
			if previous == conversationField {
				mask = redact.Identifier
			}
			punctuation, _, _ := bytes.Cut(raw, []byte(`"`))
			raw = []byte(string(punctuation) + text.Quote(mask(value)))
		}
		masked = append(masked, raw...)
		previous = value
	}
}
