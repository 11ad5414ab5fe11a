package session

import (
	"testing"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/host/transcript"
)

func at(seconds int) time.Time { return time.Unix(1e9+int64(seconds), 0) }

func denied(id, via string, seconds int) call.Delivery {
	return call.Delivery{ID: id, Input: "input", HookLines: []string{via}, Time: at(seconds)}
}

func TestDenialsInARow(t *testing.T) {
	for name, test := range map[string]struct {
		calls []call.Delivery
		want  int
	}{
		"three calls":                 {[]call.Delivery{denied("1", "a", 0), denied("2", "a", 0), denied("3", "a", 599)}, 3},
		"one after a long quiet":      {[]call.Delivery{denied("1", "a", 0), denied("2", "a", 601)}, 1},
		"one id twice, among others":  {[]call.Delivery{denied("1", "a", 0), denied("2", "a", 0), denied("1", "b", 9)}, 2},
		"no id, by two hook lines":    {[]call.Delivery{denied("", "a", 0), denied("", "b", 1)}, 1},
		"no id, by one line twice":    {[]call.Delivery{denied("", "a", 0), denied("", "b", 0), denied("", "b", 0)}, 2},
		"no id, by another but later": {[]call.Delivery{denied("", "a", 0), denied("", "b", 3)}, 2},
	} {
		var d Denials
		for _, c := range test.calls {
			d.Add(c, nil)
		}
		if d.Count != test.want {
			t.Errorf("%s: %d", name, d.Count)
		}
	}
}

func TestTheTranscriptIsWeighedAgainstThePromptEvent(t *testing.T) {
	invocation, talk := call.Message{Text: "/skill", Invokes: true}, call.Message{Text: "thanks"}
	found := func(m call.Message, seconds int) transcript.Found {
		m.Time = at(seconds)
		return transcript.Found{Message: m}
	}
	for name, test := range map[string]struct {
		heard call.Message // at 10 s
		found transcript.Found
		want  bool
	}{
		"the transcript is behind an invocation": {invocation, found(talk, 5), true},
		"it is behind the next message":          {talk, found(invocation, 5), false},
		"it has a later message":                 {invocation, found(talk, 15), false},
		"it has a later invocation":              {talk, found(invocation, 15), true},
		"it has lost the command's name":         {invocation, found(call.Message{Text: "/skill"}, 11), true},
		"it has no times, and is new":            {talk, transcript.Found{Message: invocation, Written: at(15)}, true},
		"it has no times, and is old":            {talk, transcript.Found{Message: invocation, Written: at(5)}, false},
	} {
		var r Record
		r.RecordPrompt(&test.heard, nil, at(10))
		if got, _ := r.LatestPrompt(test.found, nil, at(20)); got.Invokes != test.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnInvocationWithNoTimeDatesFromItsFirstSighting(t *testing.T) {
	var r Record
	found := transcript.Found{Message: call.Message{Text: "/skill", Invokes: true}, Written: at(1)}
	_, r.Seen = r.LatestPrompt(found, nil, at(2))
	again, _ := r.LatestPrompt(found, nil, at(30))
	found.Offset = 100
	next, _ := r.LatestPrompt(found, nil, at(40))
	if !again.Time.Equal(at(2)) || !next.Time.Equal(at(40)) {
		t.Errorf("got %v and %v", again.Time, next.Time)
	}
}

func TestVersion1MovesIntoTheRecordOnce(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(oldMessages.Put("c", Prompt{Invokes: true}))
	check(oldDenials.Put("c", denialsVersion1{"c", Denials{Count: 2, Last: at(0)}}))
	check(Update("c", func(r *Record) { r.Denials.Add(denied("1", "a", 1), nil) }))
	if all := All(); len(all) != 1 || !all[0].Message.Invokes || all[0].Denials.Count != 3 {
		t.Errorf("got %+v", all)
	}
}
