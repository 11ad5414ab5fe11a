package call

import "strings"

// Choice is how a request for approval was closed.
type Choice string

// The choices. Once, Session and Always approve the call, for longer and longer.
const (
	Once     Choice = "once"
	Session  Choice = "session"
	Always   Choice = "always"
	Refused  Choice = "deny"
	TimedOut Choice = "timeout"
)

// Approves reports whether the call may run.
func (c Choice) Approves() bool { return c == Once || c == Session || c == Always }

// Answer is a person's reply to a request. An empty ID means the only one that is open.
type Answer struct {
	ID     string
	Choice Choice
}

// ParseAnswer reads a chat message that consists of nothing but an answer, such as "loopguard approve 1a2b3c". The
// analyser uses it too, so that an agent is kept from sending exactly the messages that would count as answers.
func ParseAnswer(message string) (Answer, bool) {
	const longest = 100
	if len(message) > longest {
		return Answer{}, false
	}
	words := strings.Fields(strings.Trim(message, "` \t\r\n"))
	if len(words) < 2 || !strings.EqualFold(words[0], "loopguard") {
		return Answer{}, false
	}
	var answer Answer
	switch words[1] {
	case "approve":
		answer.Choice = Once
	case "deny":
		answer.Choice = Refused
	default:
		return Answer{}, false
	}
	for _, word := range words[2:] {
		switch {
		case answer.Choice == Once && (word == "--session" || word == "--always"):
			answer.Choice = Choice(word[2:])
		case answer.ID == "" && !strings.HasPrefix(word, "-"):
			answer.ID = word
		default:
			return Answer{}, false
		}
	}
	return answer, true
}
