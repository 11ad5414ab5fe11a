package approval

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/sys/store"
)

// clock is the time as a test has set it.
type clock struct{ now time.Time }

func newLedger(t *testing.T) (Ledger, *clock) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	c := &clock{time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	return Ledger{
		Now:       func() time.Time { return c.now },
		Observers: func() []config.Observer { return nil },
		Warn:      func(string) {},
	}, c
}

func request(key call.Key, id string) Request {
	return Request{
		Description: key.Describe(), Keys: []call.Key{key}, Surface: config.Gateway,
		Conversation: "c1", Workspace: "/shop", Dir: "/shop", Call: call.Delivery{ID: id, Input: "input"},
	}
}

var manual = &config.Config{Approvals: config.Approvals{Mode: config.Manual}}

func TestWhatAnAnswerCovers(t *testing.T) {
	const day = 24 * time.Hour
	otherCommand := func(r *Request) { r.Call.Input = "other" }
	otherConversation := func(r *Request) { r.Conversation = "c2" }
	for _, test := range []struct {
		name   string
		key    call.Key
		choice call.Choice
		later  time.Duration
		change func(*Request)
		want   Basis // of the retry; empty for a denial
	}{
		{"once", call.SQLDrop, call.Once, 59 * time.Minute, nil, ByRequest},
		{"once, left unspent", call.SQLDrop, call.Once, 61 * time.Minute, nil, ""},
		{"once, another command", call.SQLDrop, call.Once, 0, otherCommand, ""},
		{"once, another conversation", call.SQLDrop, call.Once, 0, otherConversation, ""},
		{"once, another folder", call.SQLDrop, call.Once, 0, func(r *Request) { r.Dir = "/shop/src" }, ""},
		{"session", call.SQLDrop, call.Session, 29 * day, otherCommand, ByGrant},
		{"session, a month on", call.SQLDrop, call.Session, 31 * day, nil, ""},
		{"session, another conversation", call.SQLDrop, call.Session, 0, otherConversation, ""},
		{"session, one key more", call.SQLDrop, call.Session, 0, func(r *Request) { r.Keys = append(r.Keys, "x") }, ""},
		{"always", call.SQLDrop, call.Always, 400 * day, otherConversation, ByGrant},
		{"always, another workspace", call.SQLDrop, call.Always, 0, func(r *Request) { r.Workspace = "/blog" }, ""},
		{"always, where only once may be", call.RemoveHome, call.Always, 0, nil, ByRequest},
		{"the same, another command", call.RemoveHome, call.Always, 0, otherCommand, ""},
		{"always, and the guardian refused since", call.SQLDrop, call.Always, 0, func(r *Request) { r.Refused = true }, ""},
		{"deny", call.SQLDrop, call.Refused, 0, nil, ""},
	} {
		l, clock := newLedger(t)
		first := l.Decide(request(test.key, "1"), manual)
		_, err := l.Answer(call.Answer{ID: first.Request, Choice: test.choice})
		if first.Decision != call.Deny || err != nil {
			t.Fatalf("%s: %+v, %v", test.name, first, err)
		}
		clock.now = clock.now.Add(test.later)
		retry := request(test.key, "2")
		if test.change != nil {
			test.change(&retry)
		}
		if got := l.Decide(retry, manual); got.Basis != test.want || (got.Decision == call.Pass) != (test.want != "") {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
}

func TestOnceIsSpentByOneCall(t *testing.T) {
	l, _ := newLedger(t)
	l.Decide(request(call.SQLDrop, "1"), manual)
	if _, err := l.Answer(call.Answer{Choice: call.Once}); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		id       string
		decision call.Decision
		repeat   bool
	}{{"2", call.Pass, false}, {"2", call.Pass, true}, {"3", call.Deny, false}} {
		got := l.Decide(request(call.SQLDrop, test.id), manual)
		if got.Decision != test.decision || got.Redelivered != test.repeat {
			t.Errorf("want %+v, got %+v", test, got)
		}
	}
}

func TestARequestIsOpenForAnHour(t *testing.T) {
	for later, wantErr := range map[time.Duration]error{59 * time.Minute: nil, 61 * time.Minute: ErrNoRequest} {
		l, clock := newLedger(t)
		id := l.Decide(request(call.SQLDrop, "1"), manual).Request
		clock.now = clock.now.Add(later)
		if _, err := l.Answer(call.Answer{ID: id, Choice: call.Once}); !errors.Is(err, wantErr) {
			t.Errorf("after %s: %v", later, err)
		}
	}
}

func TestAWaitThatRunsOutDenies(t *testing.T) {
	l, clock := newLedger(t)
	l.Now = func() time.Time {
		clock.now = clock.now.Add(time.Minute)
		return clock.now
	}
	waiting := &config.Config{Approvals: config.Approvals{Mode: config.Manual, Wait: 4 * time.Minute}}
	got := l.Decide(request(call.SQLDrop, "1"), waiting)
	open, _, err := l.Standing()
	if got.Decision != call.Deny || !strings.Contains(got.Reason, "timeout of 4m") || len(open) > 0 || err != nil {
		t.Errorf("got %+v, with %d open: %v", got, len(open), err)
	}
}

func TestALedgerThatCannotBeRead(t *testing.T) {
	for content, isKept := range map[string]bool{`{"requests":7,"v":2}`: true, `{"v":1,"requests":7}`: false} {
		l, _ := newLedger(t)
		file := filepath.Join(store.StateDir(), ledgerFile)
		if err := store.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		got := l.Decide(request(call.SQLDrop, "1"), manual)
		now, _ := os.ReadFile(file)
		aside, _ := os.ReadFile(file + ".damaged")
		if got.Decision != call.Deny || strings.Contains(got.Reason, "older than it") != isKept {
			t.Errorf("%s: got %+v", content, got)
		}
		if (string(now) == content) != isKept || (string(aside) == content) == isKept {
			t.Errorf("%s became %s, with %q set aside", content, now, aside)
		}
	}
}
