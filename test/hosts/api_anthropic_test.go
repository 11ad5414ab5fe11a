//go:build hosts

package hosts

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

var anthropicMessages = protocol{
	path: "/messages",
	read: func(body gjson.Result) (r request) {
		for _, content := range body.Get(`messages.#(role=="user")#.content`).Array() {
			r.userText += textOf(content)
			for _, block := range content.Get(`#(type=="tool_result")#`).Array() {
				r.results = append(r.results, toolResult{block.Get("tool_use_id").String(), textOf(block.Get("content"))})
			}
		}
		return r
	},
	call: func(out stream, c *call) {
		block := anthropicBlock{Type: "tool_use", ID: c.id, Name: c.name, Input: json.RawMessage("{}")}
		sendAnthropic(out, block, anthropicDelta{Type: "input_json_delta", PartialJSON: c.input}, "tool_use")
	},
	answer: func(out stream, text string) {
		sendAnthropic(out, anthropicBlock{Type: "text", Text: new("")}, anthropicDelta{Type: "text_delta", Text: text}, "end_turn")
	},
}

type anthropicEvent struct {
	Type    string           `json:"type"`
	Index   int              `json:"index"`
	Message anthropicMessage `json:"message,omitzero"`
	Block   anthropicBlock   `json:"content_block,omitzero"`
	Delta   anthropicDelta   `json:"delta,omitzero"`
	Usage   anthropicUsage   `json:"usage,omitzero"`
}

type anthropicMessage struct {
	ID      string           `json:"id"`
	Type    string           `json:"type"`
	Role    string           `json:"role"`
	Model   string           `json:"model"`
	Content []anthropicBlock `json:"content"`
	Usage   anthropicUsage   `json:"usage"`
}

type anthropicBlock struct {
	Type  string          `json:"type"`
	Text  *string         `json:"text,omitempty"`
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

type anthropicDelta struct {
	Type        string `json:"type,omitempty"`
	Text        string `json:"text,omitempty"`
	PartialJSON string `json:"partial_json,omitempty"`
	StopReason  string `json:"stop_reason,omitempty"`
}

type anthropicUsage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

func sendAnthropic(out stream, block anthropicBlock, delta anthropicDelta, stopReason string) {
	usage := anthropicUsage{Input: 1, Output: 1}
	message := anthropicMessage{ID: newID("msg"), Type: "message", Role: "assistant", Model: modelName, Content: []anthropicBlock{}, Usage: usage}
	for _, event := range []anthropicEvent{
		{Type: "message_start", Message: message},
		{Type: "content_block_start", Block: block},
		{Type: "content_block_delta", Delta: delta},
		{Type: "content_block_stop"},
		{Type: "message_delta", Delta: anthropicDelta{StopReason: stopReason}, Usage: usage},
		{Type: "message_stop"},
	} {
		send(out, event.Type, event)
	}
}
