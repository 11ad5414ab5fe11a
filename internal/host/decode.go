package host

import (
	"cmp"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// Fallback returns the host whose reply is given to input that says nothing of its host. That is Antigravity, the one
// host that blocks on a reply that it does not know. The others ignore its pass.
func Fallback() *Host { return &antigravity }

// Decode finds the host that sent a payload, which must be a valid JSON object, and decodes it. named is the host that
// the hook's line names, or nil.
func Decode(payload string, named *Host) (*Host, call.Call) {
	p := rawjson.Fields(gjson.Parse(payload))
	h := identify(p, named)
	c := h.decode(h, p)
	// Hosts run each other's hook files, so the name on the line can be wrong. But one stray key does not prove that:
	// the named host stands if its decoder makes as much sense of the payload.
	if named != nil && h != named && !h.isImitating(p, named) {
		if own := named.decode(named, p); named.couldSend(own) && len(own.Actions) >= len(c.Actions) {
			// If the other host sent it after all, that host may run a call that it is asked about.
			own.Asking = min(own.Asking, c.Asking)
			h, c = named, own
		}
	}
	if c.Event == call.Stop && c.SubAgent { // the turn goes on when a sub-agent ends
		c.Event = call.Ignored
	}
	c.OwnDirs = append(c.OwnDirs, h.OwnDirs...)
	return h, c
}

// identify finds the host by the payload's keys. Only if those say nothing does it go by the named host.
func identify(p rawjson.Object, named *Host) *Host {
	for _, h := range All {
		if h.detect != nil && h.detect(p) {
			return h
		}
	}
	if p.Has("hook_event_name") || p.Has("tool_name") {
		return cmp.Or(named, &claude)
	}
	return cmp.Or(named, Fallback())
}

// isImitating reports whether h has sent the payload through a hook that was installed for the named host. A host that
// runs Claude Code's hooks copies its payload, but adds a timestamp and leaves out the permission mode.
func (h *Host) isImitating(p rawjson.Object, named *Host) bool {
	runsItsHooks := h.runsClaudeHooks && (named == &claude || named.runsClaudeHooks)
	return runsItsHooks && p.Has("hook_event_name") && p.Has("timestamp") && !p.Has("permission_mode")
}

// couldSend reports whether a payload, as h's decoder has read it, makes sense as a call from h.
func (h *Host) couldSend(c call.Call) bool {
	hasContent := c.Tool != "" || c.Message != nil || c.Event == call.Stop && c.Session != ""
	isOwnEvent := c.EventName == "" || h.Setup.KindOf(c.EventName) != call.Ignored
	return hasContent && isOwnEvent
}
