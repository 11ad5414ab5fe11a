package approval

import (
	"cmp"
	"slices"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/config"
)

// Request is one question to a person.
type Request struct {
	ID           string         `json:"id"`
	Command      string         `json:"command"` // with its secrets masked
	Description  string         `json:"description"`
	Keys         []call.Key     `json:"pattern_keys"`
	Surface      config.Surface `json:"surface"`
	Host         string         `json:"host"`
	Conversation string         `json:"conversation"`
	Workspace    string         `json:"workspace"`
	Dir          string         `json:"dir"`
	Created      time.Time      `json:"created"`
	Expires      time.Time      `json:"expires"`
	// ForObservers is Command without the text that it puts in files, or "" if it puts none there.
	ForObservers string `json:"for_observers,omitempty"`
	// Refused means that the guardian has denied it.
	Refused bool `json:"guardian_denied,omitempty"`
	// InRun means that Conversation is a run of run_loop.
	InRun bool `json:"in_run,omitempty"`
	// Role is that of the agent which is making the call, and decides only how a denial is worded.
	Role call.Role `json:"-"`
	// Again means that a person has lately denied the same call.
	Again bool `json:"denied_before,omitempty"`

	// Call is the call that asked or, once the approval is Spent, the call that used it.
	Call   call.Delivery `json:"call"`
	Choice call.Choice   `json:"choice,omitempty"` // empty while the request is open
	Spent  bool          `json:"spent,omitempty"`
}

// OnceOnly reports whether an approval may not outlast this one command.
func (r *Request) OnceOnly() bool { return r.Refused || slices.ContainsFunc(r.Keys, call.Key.OnceOnly) }

// lifetime returns how long the request stays open, and then how long an approval "once" can be used. A run's request
// lasts longer, since no one may see it until the morning, or after the weekend.
func (r *Request) lifetime() time.Duration {
	if r.InRun {
		return 7 * 24 * time.Hour
	}
	return time.Hour
}

func (r *Request) isOpen() bool { return r.Choice == "" }

// isForSameCall reports whether ask wants approval for the same input, in the same conversation and folder, as r.
func (r *Request) isForSameCall(ask *Request) bool {
	return r.Call.Input == ask.Call.Input && r.Conversation == ask.Conversation && r.Dir == ask.Dir &&
		slices.Equal(r.Keys, ask.Keys)
}

// Grant approves one key in a conversation, or always in a workspace.
type Grant struct {
	Key          call.Key    `json:"key"`
	Scope        call.Choice `json:"scope"`
	Conversation string      `json:"conversation,omitempty"`
	Workspace    string      `json:"workspace"`
	Time         time.Time   `json:"time"`
}

// Event is what an observer gets.
type Event struct {
	Event       config.Event   `json:"event"`
	ID          string         `json:"id"`
	Command     string         `json:"command"`
	Description string         `json:"description"`
	Key         call.Key       `json:"pattern_key"`
	Keys        []call.Key     `json:"pattern_keys"`
	SessionKey  string         `json:"session_key"`
	Surface     config.Surface `json:"surface"`
	Workspace   string         `json:"workspace"`
	Choice      call.Choice    `json:"choice,omitempty"`
}

// Event describes the request as it stands.
func (r *Request) Event(name config.Event) Event {
	return Event{
		Event: name, ID: r.ID, Command: cmp.Or(r.ForObservers, r.Command), Description: r.Description,
		Key: r.Keys[0], Keys: r.Keys,
		SessionKey: r.Host + ":" + r.Conversation, Surface: r.Surface, Workspace: r.Workspace, Choice: r.Choice,
	}
}
