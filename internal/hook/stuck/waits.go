package stuck

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// waiters lists the programs that wait, or that ask about a job that runs elsewhere. Where a row has arguments, the
// command must have one of them.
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

// isWaiting reports whether a call waits for something. Such a call is expected to give the same result many times.
func isWaiting(effects *call.Effects) bool {
	return slices.ContainsFunc(effects.Commands, commandWaits)
}

// commandWaits reports whether one command sleeps, polls or follows something.
func commandWaits(c *call.Command) bool {
	program, arguments := strings.ToLower(c.Words[0]), c.Words[1:]
	has := func(choices string) bool {
		return slices.ContainsFunc(arguments, func(word string) bool { return list.Has(choices, word) })
	}
	if containsAny(program, "sleep wait watch poll") { // as in wait-for-it.sh and Start-Sleep
		return true
	}
	for _, w := range waiters {
		if list.Has(w.programs, program) && (w.arguments == "" || has(w.arguments)) {
			return true
		}
	}
	// To these programs, a word such as "wait" is only text to find or print.
	if list.Has("grep egrep rg ag git echo printf cat ls find sed awk man which", program) {
		return false
	}
	// The remaining signs of waiting are in inline code, or in a request to a forge's API.
	const signs = "sleep( setTimeout( statusCheckRollup /check-runs /actions/runs /pipelines"
	isSign := func(word string) bool { return containsAny(word, signs) || asksState(program, word) }
	picksTests := has("-k -run --grep --testNamePattern")
	hasWaitSubcommand := has("wait watch") && !picksTests
	return hasWaitSubcommand || has("--wait --watch --follow") || slices.ContainsFunc(arguments, isSign)
}

// asksState reports whether an argument asks how far a stack, a service or a container has come.
func asksState(program, word string) bool {
	if program == "aws" {
		return strings.HasPrefix(word, "describe-") || strings.HasSuffix(word, "-status")
	}
	return list.Has("docker podman", program) && strings.Contains(word, ".State.")
}

func containsAny(word, parts string) bool {
	return slices.ContainsFunc(strings.Fields(parts), func(part string) bool { return strings.Contains(word, part) })
}
