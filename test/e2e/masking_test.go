package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

func TestAnObserverGetsNoSecretOfARun(t *testing.T) {
	const inTask, inVerify, inWords = "Xk29fLq0ZpR7vN3mB8cYw1Ht", "hunter2", "p&ss/word"
	w := world(t)
	w.Config("[[observers]]\nevents = ['run_finished', 'step_finished']\ncommand = 'cat >>~/events'")
	run := w.Run("run_loop", "--json", "--task", "Call the shop with "+inTask, "--reviewer", "none",
		"--verify", "API_TOKEN="+inVerify+" true",
		"--worker", "touch work; echo 'I used postgres://me:"+inWords+"@db/shop'").Want(0, inTask)
	id := kit.Decode[struct{ ID string }](t, run.Stdout).ID
	kit.Eventually(t, "the observer is told", func() bool { return strings.Contains(w.Read("~/events"), "last_words") })
	kit.Contains(t, w.Read("~/events"), `"id":"`+id+`"`, `"task":"Call the shop with [redacted]"`, "@db/shop",
		"!"+inTask, "!"+inVerify, "!"+inWords)
}

func TestAnObserverGetsNoFilesContent(t *testing.T) {
	w := world(t)
	w.Config("[approvals]\nsurface = 'gateway'\n[[observers]]\ncommand = 'cat >>~/events'")
	w.Hook(kit.Bash("dropdb shop; cat >.env <<END\nPIN=493817\nEND")).Denies()
	events(w, 1)
	w.Run("loopguard", "deny").Want(0)
	events(w, 2)
	kit.Contains(t, w.Read("~/events"), "dropdb shop", "!493817")
}

func TestAnObserverCanTellConversationsApart(t *testing.T) {
	const conversation, secret = "ses_4f9aK2xQ7ZpR7vN3mB8cYw1Ht", "Xk29fLq0ZpR7vN3mB8cYw1Ht"
	w := world(t)
	w.Config("[approvals]\nsurface = 'gateway'\n[[observers]]\ncommand = 'cat >>~/events'")
	payload := kit.Bash("./notify " + secret + " && dropdb shop")
	w.Hook(strings.Replace(payload, `"s1"`, kit.Quote(conversation), 1)).Denies()
	events(w, 1)
	kit.Contains(t, w.Read("~/events"), `"session_key":"claude:`+conversation+`"`, "dropdb shop", "!"+secret)
	kit.Contains(t, w.Read(auditFile), "dropdb shop", "!"+secret)
}
