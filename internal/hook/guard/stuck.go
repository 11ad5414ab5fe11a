package guard

import (
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
	"loopguard/internal/sys/text"
)

// StuckRule denies a call that has given the same result too often.
const StuckRule = "stuck.repeat"

const wayOut = "Do something that can tell you more: read the code or the error again, test another cause, or " +
	"change the approach. If you are waiting for something, put a sleep in the command. " +
	"If the work is done, or you see no way on, stop and tell the user."

func stuck(effects *call.Effects, repeats Repeats, settings Settings) call.Verdict {
	if !repeats.IsSpent() || settings.Config().Stuck.Deny == 0 || Waits(effects) {
		return call.Verdict{}
	}
	const reason = "you are stuck: this call has given the same result %s, and no command or edit has shown " +
		"anything new meanwhile. It is denied until one does. %s"
	return deny(StuckRule, fmt.Sprintf(reason, text.Count(settings.Config().Stuck.Deny, "time"), wayOut))
}

// StuckNote is what the model is told with the result of a call that it has repeated.
func StuckNote(subject string, times, deniedAfter int) string {
	const note = "STUCK: `%s` has now given the same result %s, and no command or edit has shown anything new " +
		"meanwhile. %s"
	said := fmt.Sprintf(note, text.Line(subject), text.Count(times, "time"), wayOut)
	if deniedAfter > 0 {
		said += fmt.Sprintf(" After %s it is denied.", text.Count(deniedAfter, "time"))
	}
	return said
}

// waiters are the programs that wait, or ask after a job that runs elsewhere, with one of these arguments if any.
var waiters = []struct{ programs, arguments string }{
	{"pg_isready squeue sacct qstat bjobs circleci bk travis jenkins-cli", ""},
	{"gh", "checks run status"},
	{"glab", "ci pipeline"},
	{"az gcloud aws", "wait pipelines builds codepipeline codebuild describe operations"},
	{"curl", "--retry-delay --retry-connrefused --retry-all-errors"},
	{"read", "-t"},
	{"systemctl", "is-active"},
	{"kubectl oc helm argo argocd flux", "get rollout status"},
	{"docker podman docker-compose", "ps wait"},
	{"vercel netlify fly flyctl railway eas", "status inspect build:view"},
	{"run_loop run_loop.sh", "status log"},
	{"tail", "-f -F"},
}

// Waits reports whether a call waits for something, so that the same result is to be expected.
func Waits(effects *call.Effects) bool {
	return slices.ContainsFunc(effects.Commands, func(c *call.Command) bool { return waits(c.Words[0], c.Words[1:]) })
}

func waits(program string, arguments []string) bool {
	program = strings.ToLower(program)
	has := func(choices string) bool {
		return slices.ContainsFunc(arguments, func(word string) bool { return list.Has(choices, word) })
	}
	if holdsAny(program, "sleep wait watch poll") { // as in wait-for-it.sh and Start-Sleep
		return true
	}
	for _, w := range waiters {
		if list.Has(w.programs, program) && (w.arguments == "" || has(w.arguments)) {
			return true
		}
	}
	// To these it is just a word.
	if list.Has("grep egrep rg ag git echo printf cat ls find sed awk man which", program) {
		return false
	}
	// The rest are in inline code, or in a request to a forge's API.
	const signs = "sleep( setTimeout( statusCheckRollup /check-runs /actions/runs /pipelines"
	isSign := func(word string) bool { return holdsAny(word, signs) || asksState(program, word) }
	picksTests := has("-k -run --grep --testNamePattern")
	return has("--wait --watch --follow") || has("wait watch") && !picksTests || slices.ContainsFunc(arguments, isSign)
}

// asksState reports whether an argument asks how far a stack, a service or a container has come.
func asksState(program, word string) bool {
	return program == "aws" && (strings.HasPrefix(word, "describe-") || strings.HasSuffix(word, "-status")) ||
		list.Has("docker podman", program) && strings.Contains(word, ".State.")
}

func holdsAny(word, parts string) bool {
	return slices.ContainsFunc(strings.Fields(parts), func(part string) bool { return strings.Contains(word, part) })
}
