package agent

import (
	"encoding/json"
	"io"
	"reflect"
	"slices"
	"testing"

	"loopguard/test/kit"
)

// What is heard does not depend on how the pipe cut the output, and the journal can store it.
func FuzzAnswer(f *testing.F) {
	for _, output := range []string{
		`{"type":"result","result":"VERDICT: APPROVE","total_cost_usd":0.25,"usage":{"input_tokens":3},"permission_denials":[{"tool_name":"Bash","tool_input":{"command":"ls"}}]}`,
		`[{"type":"result","is_error":true,"api_error_status":429,"error":{"message":"usage limit"}}]`,
		`{"type":"item.completed","item":{"type":"agent_message","text":"done"}}` + "\r\n" + `{"type":"turn.completed","usage":{"output_tokens":5}}` + "\n",
		"{\n \"response\": \"done\",\n \"stats\": {\"models\": {\"m\": {\"tokens\": {\"total\": 9}}}}\n}\n",
		`{"type":"text","part":{"text":"done"}}` + "\n" + `{"type":"step_finish","part":{"cost":0.1,"tokens":{"input":1}}}`,
		`{"type":"result","total_cost_usd":"NaN"}`, `{"type":"step_finish","part":{"cost":1e999,"tokens":{"input":-4}}}`,
	} {
		f.Add([]byte(output), uint8(7), false)
	}
	for _, stream := range kit.Seeds(f, "headless/*/*.jsonl") {
		f.Add([]byte(stream), uint8(200), true)
	}
	home := f.TempDir()
	f.Fuzz(func(t *testing.T, output []byte, size uint8, failed bool) {
		t.Setenv("HOME", home) // not before: the fuzzer's workers would inherit it, and build with no cache
		t.Setenv("XDG_STATE_HOME", "")
		for _, h := range append(slices.Clone(drivers), nil) {
			a := Agent{builtin: h}
			whole, hasMoreWords := hear(a, output, len(output)+1, failed), hear(a, output, int(size)+1, failed)
			if _, err := json.Marshal(whole); err != nil || whole.Cost < 0 || whole.Tokens < 0 {
				t.Fatalf("%+v cannot be counted: %v", whole, err)
			}
			if !reflect.DeepEqual(whole, hasMoreWords) {
				t.Errorf("whole %+v, in pieces %+v", whole, hasMoreWords)
			}
		}
	})
}

type heard struct {
	Answer
	told    []string
	printed string
}

func hear(a Agent, output []byte, size int, failed bool) heard {
	h, exit := listen(a), 0
	for _, pipe := range []io.Writer{h, h.Stderr()} {
		for piece := range slices.Chunk(output, size) {
			feed(pipe, string(piece))
		}
	}
	if failed {
		exit = 1
	}
	return heard{h.Answer(exit), h.told, h.printed.String()}
}
