//go:build hosts

package hosts

import (
	"fmt"

	"github.com/tidwall/gjson"
)

var openAIChat = protocol{
	path: "/chat/completions",
	read: func(body gjson.Result) (r request) {
		for _, message := range body.Get("messages").Array() {
			switch text := textOf(message.Get("content")); message.Get("role").String() {
			case "user":
				r.userText += text
			case "tool":
				r.results = append(r.results, toolResult{message.Get("tool_call_id").String(), text})
			}
		}
		return r
	},
	call: func(out stream, c *call) {
		calls := []chatCall{{ID: c.id, Type: "function", Function: chatFunction{c.name, c.input}}}
		sendChat(out, chatDelta{Role: "assistant", Calls: calls}, "tool_calls")
	},
	answer: func(out stream, text string) { sendChat(out, chatDelta{Role: "assistant", Content: text}, "stop") },
}

type chatChunk struct {
	ID      string       `json:"id"`
	Object  string       `json:"object"`
	Created int          `json:"created"`
	Model   string       `json:"model"`
	Choices []chatChoice `json:"choices"`
	Usage   chatUsage    `json:"usage,omitzero"`
}

type chatChoice struct {
	Index        int       `json:"index"`
	Delta        chatDelta `json:"delta"`
	FinishReason *string   `json:"finish_reason"`
}

type chatDelta struct {
	Role    string     `json:"role,omitempty"`
	Content string     `json:"content,omitempty"`
	Calls   []chatCall `json:"tool_calls,omitempty"`
}

type chatCall struct {
	Index    int          `json:"index"`
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type chatUsage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
}

func sendChat(out stream, delta chatDelta, finishReason string) {
	chunk := chatChunk{ID: newID("chatcmpl"), Object: "chat.completion.chunk", Created: 1, Model: modelName, Choices: []chatChoice{{Delta: delta}}}
	send(out, "", chunk)
	chunk.Choices, chunk.Usage = []chatChoice{{FinishReason: &finishReason}}, chatUsage{Prompt: 1, Completion: 1, Total: 2}
	send(out, "", chunk)
	fmt.Fprint(out, "data: [DONE]\n\n")
}
