//go:build hosts

package hosts

import "github.com/tidwall/gjson"

var openAIResponses = protocol{
	path: "/responses",
	read: func(body gjson.Result) (r request) {
		for _, item := range body.Get("input").Array() {
			if item.Get("role").String() == "user" {
				r.userText += textOf(item.Get("content"))
			} else if output := item.Get("output"); output.Exists() {
				r.results = append(r.results, toolResult{item.Get("call_id").String(), textOf(output)})
			}
		}
		return r
	},
	call: func(out stream, c *call) {
		item := responsesItem{Type: "function_call", ID: newID("fc"), CallID: c.id, Name: c.name, Arguments: c.input}
		item.Namespace = c.namespace
		if c.freeform {
			item.Type, item.Arguments, item.Input = "custom_tool_call", "", c.input
		}
		sendResponse(out, item)
	},
	answer: func(out stream, text string) {
		sendResponse(out, responsesItem{Type: "message", ID: newID("msg"), Role: "assistant", Content: []responsesPart{{"output_text", text}}})
	},
}

type responsesEvent struct {
	Type     string        `json:"type"`
	Response responsesBody `json:"response,omitzero"`
	Item     responsesItem `json:"item,omitzero"`
}

type responsesBody struct {
	ID     string          `json:"id"`
	Output []responsesItem `json:"output,omitempty"`
	Usage  responsesUsage  `json:"usage,omitzero"`
}

type responsesItem struct {
	Type      string          `json:"type"`
	ID        string          `json:"id"`
	Role      string          `json:"role,omitempty"`
	Content   []responsesPart `json:"content,omitempty"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Namespace string          `json:"namespace,omitempty"`
	Arguments string          `json:"arguments,omitempty"`
	Input     string          `json:"input,omitempty"`
}

type responsesPart struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type responsesUsage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
	Total  int `json:"total_tokens"`
}

func sendResponse(out stream, item responsesItem) {
	id := newID("resp")
	for _, event := range []responsesEvent{
		{Type: "response.created", Response: responsesBody{ID: id}},
		{Type: "response.output_item.done", Item: item},
		{Type: "response.completed", Response: responsesBody{id, []responsesItem{item}, responsesUsage{Input: 1, Output: 1, Total: 2}}},
	} {
		send(out, event.Type, event)
	}
}
