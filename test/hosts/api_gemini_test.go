//go:build hosts

package hosts

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

var geminiContent = protocol{
	path: ":streamGenerateContent",
	read: func(body gjson.Result) (r request) {
		for _, parts := range body.Get(`contents.#(role=="user")#.parts`).Array() {
			r.userText += textOf(parts)
			for _, result := range parts.Get("#.functionResponse").Array() {
				text := result.Get("response.output").String() + result.Get("response.error").String()
				r.results = append(r.results, toolResult{result.Get("id").String(), text})
			}
		}
		return r
	},
	call: func(out stream, c *call) {
		sendGemini(out, geminiPart{Call: geminiCall{c.id, c.name, json.RawMessage(c.input)}})
	},
	answer: func(out stream, text string) { sendGemini(out, geminiPart{Text: text}) },
}

type geminiChunk struct {
	Candidates []geminiCandidate `json:"candidates"`
	Usage      geminiUsage       `json:"usageMetadata"`
}

type geminiCandidate struct {
	Content      geminiMessage `json:"content"`
	FinishReason string        `json:"finishReason"`
}

type geminiMessage struct {
	Role  string       `json:"role"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text string     `json:"text,omitempty"`
	Call geminiCall `json:"functionCall,omitzero"`
}

type geminiCall struct {
	ID   string          `json:"id"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

type geminiUsage struct {
	Prompt     int `json:"promptTokenCount"`
	Candidates int `json:"candidatesTokenCount"`
	Total      int `json:"totalTokenCount"`
}

func sendGemini(out stream, part geminiPart) {
	candidate := geminiCandidate{geminiMessage{"model", []geminiPart{part}}, "STOP"}
	send(out, "", geminiChunk{[]geminiCandidate{candidate}, geminiUsage{Prompt: 1, Candidates: 1, Total: 2}})
}
