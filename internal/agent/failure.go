package agent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// Failure is an agent's own report of why it could not go on. It is never taken from the model's prose.
type Failure struct {
	Class   FailureClass
	Message string    // one line
	Until   time.Time // when a Limit ends, if that was given
}

// FailureClass is a kind of failure. It is "" if the agent did not fail.
type FailureClass string

// The classes.
const (
	Limit    FailureClass = "limit"    // a usage or rate limit, or an overload
	Server   FailureClass = "server"   // a 5xx, or a lost connection
	Busy     FailureClass = "busy"     // another copy of the host was writing to its database
	Login    FailureClass = "login"    // none, or a bad one
	Account  FailureClass = "account"  // no credit
	Trust    FailureClass = "trust"    // the host does not trust the folder
	Overflow FailureClass = "overflow" // of the model's context
	Budget   FailureClass = "budget"   // the host has spent what it was allowed to
	Other    FailureClass = "other"
)

// errorReport is an error as a host gives it, before it is classified.
type errorReport struct {
	status  int    // of HTTP, or 0 to look for one in the message
	message string // for a person
	detail  string // codes and bodies, which only help to classify it
	until   time.Time
}

// failureSigns tells the classes apart, by HTTP status or by a phrase in lower case. The first row that matches
// decides.
var failureSigns = []struct {
	class    FailureClass
	statuses []int
	phrases  []string
}{
	{Other, nil, []string{"disk quota"}},
	{Budget, nil, []string{"max_budget"}},
	{Account, []int{402}, []string{
		"credit balance", "billing_error", "insufficient balance", "insufficient credit", "credits are depleted",
	}},
	// Google and Alibaba word a limit for each minute as OpenAI words an empty account.
	{Limit, nil, []string{"resource_exhausted", "docs/rate-limits", "#token-limit"}},
	{Account, nil, []string{"insufficient_quota", "check your plan and billing"}},
	{Login, []int{401}, nil},
	{Limit, []int{429, 529}, nil},
	{Overflow, nil, []string{
		"prompt is too long", "prompt_too_long", "context window", "context length", "context_length",
		"context limit", "contextoverflow", "input token count",
	}},
	{Limit, nil, []string{
		"usage limit", "usage_limit", "rate limit", "rate_limit", "rate-limit", "hit your limit", "limit reached",
		"session limit", "weekly limit", "hour limit", "quota", "too many requests", "overloaded", "at capacity",
	}},
	{Login, nil, []string{
		"not logged in", "/login", "auth login", "log in again", "sign in again", "no_credential", "unauthorized",
		"invalid api key", "invalid_api_key", "incorrect api key", "api key not valid", "missing api key",
		"api key is missing", "missing environment variable", "authentication", "autherror", "no auth type",
	}},
	{Server, []int{408}, []string{
		"high demand", "server error", "server_error", "bad gateway", "service unavailable", "timed out",
		"connection error", "connection refused", "connection reset", "connection closed", "unable to connect",
		"cannot connect", "stream disconnected", "error sending request", "fetch failed", "network error",
		"socket hang up", "econnre", "enotfound", "etimedout", "eai_again",
	}},
}

// class classifies a report by failureSigns. Failing that, any 5xx is the server's fault.
func (r errorReport) class() FailureClass {
	words := strings.ToLower(r.message + "\n" + r.detail)
	status := r.status
	if status == 0 {
		status = statusIn(words)
	}
	for _, sign := range failureSigns {
		if slices.Contains(sign.statuses, status) || containsAny(words, sign.phrases...) {
			return sign.class
		}
	}
	if status >= 500 {
		return Server
	}
	return Other
}

// failure classifies the report and, for a limit, works out when it ends.
func (r errorReport) failure(now time.Time) Failure {
	const mostRead, mostShown = 4000, 400
	r.message, r.detail = text.Clip(r.message, mostRead), text.Clip(r.detail, mostRead)
	f := Failure{Class: r.class(), Message: text.Clip(oneLine(r.message), mostShown)}
	if f.Class != Limit {
		return f
	}
	f.Until = r.until
	if f.Until.IsZero() {
		f.Until = resetTime(r.message, now)
	}
	return f
}

// statusIn finds an HTTP error's number at the start of a message in lower case, or after a word that announces one.
func statusIn(message string) int {
	announced := true
	for word := range strings.FieldsSeq(message) {
		word = strings.Trim(word, "[]().,:")
		status, _ := strconv.Atoi(word) // any other word is 0
		if announced && status >= 400 && status < 600 {
			return status
		}
		announced = oneOf(word, "status", "error", "http")
	}
	return 0
}

// oneLine makes an error message fit for a status line. It drops line breaks, colours, and the brackets or the JSON
// that some hosts put around an error.
func oneLine(message string) string {
	message = strings.Join(strings.Fields(text.WithoutColours(message)), " ")
	if before, inner, found := strings.Cut(message, "[API Error: "); found {
		return before + strings.Replace(inner, "]", "", 1)
	}
	if start := strings.Index(message, `{"`); start >= 0 && store.IsJSON(message[start:]) {
		body := gjson.Parse(message[start:])
		if inner := cmp.Or(body.Get("error.message").Str, body.Get("message").Str); inner != "" {
			return message[:start] + oneLine(inner)
		}
	}
	return message
}
