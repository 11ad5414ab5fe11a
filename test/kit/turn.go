package kit

import "strings"

// Turn plays one turn of a Claude Code conversation through the hook.
type Turn struct {
	w            *World
	conversation string
}

// Stop is Claude Code's payload for the end of a turn.
func Stop() string {
	return `{"session_id":"s1","transcript_path":"{transcript}","cwd":"{ws}","permission_mode":"default",` +
		`"hook_event_name":"Stop","stop_hook_active":false}`
}

// Play plays a whole turn: the prompt, each shell command, and the stop.
func (w *World) Play(prompt string, commands ...string) {
	w.T.Helper()
	w.Begin(prompt).Run(commands...).Stop()
}

// Begin sends the prompt that starts a turn, in the conversation that the other payloads are of.
func (w *World) Begin(prompt string) *Turn {
	w.T.Helper()
	return w.BeginIn("s1", prompt)
}

// BeginIn is Begin in the conversation with the given ID.
func (w *World) BeginIn(conversation, prompt string) *Turn {
	w.T.Helper()
	turn := &Turn{w, conversation}
	turn.Send(Prompt(prompt))
	return turn
}

// Send sends a Claude Code payload as part of the turn, from the folder in which the world's commands start.
func (t *Turn) Send(payload string) Reply {
	t.w.T.Helper()
	own := strings.NewReplacer(
		`"session_id":"s1"`, `"session_id":`+Quote(t.conversation),
		`"cwd":"{ws}"`, `"cwd":`+Quote(t.w.Dir),
	)
	return t.w.Hook(own.Replace(payload))
}

// Run shows each shell command to the hook, really runs it, and sends its result. A command must not be denied, and
// must succeed. It may only name files by relative paths inside the scratch workspace.
func (t *Turn) Run(commands ...string) *Turn {
	t.w.T.Helper()
	for _, command := range commands {
		payload := Bash(command)
		if reply := t.Send(payload); reply.Decision == "deny" || reply.Stderr != "" {
			t.w.T.Fatalf("%s: %s%s", command, reply.Stdout, reply.Stderr)
		}
		t.Send(WithOutput(payload, t.w.Run("sh", "-c", command).Want(0).Stdout))
	}
	return t
}

// Stop ends the turn. A turn that is never stopped is one that the user has interrupted with Esc.
func (t *Turn) Stop() {
	t.w.T.Helper()
	if reply := t.Send(Stop()); reply.Stderr != "" {
		t.w.T.Fatalf("the stop event: %s", reply.Stderr)
	}
}
