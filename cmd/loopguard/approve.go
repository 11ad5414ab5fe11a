package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/hook/approval"
	"loopguard/internal/sys/text"
)

// ledger returns the store of requests and grants, set up to tell the observers of each answer.
func ledger() approval.Ledger {
	return approval.Ledger{
		Now:  time.Now,
		Warn: func(message string) { ui.Warn(program, message) },
		Observers: func() []config.Observer {
			root, _ := here() // only the user's config names observers, so a missing folder does no harm
			return ui.Config(program, root).Observers
		},
	}
}

func approveCommand() *cobra.Command {
	const summary = "approve a pending command: once, for its conversation, or always in its workspace"
	var session, always bool
	cmd := ui.Command("approve [ID]", summary, func(ids []string) error {
		switch {
		case session && always:
			return ui.Mistake("give --session or --always, not both")
		case session:
			return answerRequest(ids, call.Session)
		case always:
			return answerRequest(ids, call.Always)
		}
		return answerRequest(ids, call.Once)
	})
	cmd.Flags().BoolVar(&session, "session", false, "for the rest of its conversation")
	cmd.Flags().BoolVar(&always, "always", false, "in its workspace, until it is revoked")
	return cmd
}

func deny(ids []string) error { return answerRequest(ids, call.Refused) }

// answerRequest records a person's choice for the request with the given ID, if there is one. It refuses inside a loop,
// where the caller is an agent.
func answerRequest(ids []string, choice call.Choice) error {
	if call.Getenv(call.EnvRun) != "" {
		fmt.Println("Blocked: only a person may answer a request, and this was run from inside a loop.")
		return ui.Exit(ui.ExitFailed)
	}
	request, err := ledger().Answer(call.Answer{ID: cmp.Or(ids...), Choice: choice})
	if errors.Is(err, approval.ErrNoRequest) {
		return ui.Failed(err, "loopguard pending lists the open requests and their ids")
	}
	if err != nil {
		return ui.Failed(err, stateHint)
	}
	said := map[call.Choice]string{
		call.Once:    "Approved once",
		call.Session: "Approved for this conversation",
		call.Refused: "Denied",
		call.Always:  "Approved in this workspace, until loopguard revoke " + keyList(request.Keys),
	}
	fmt.Printf("%s: %s\n", text.Line(said[request.Choice]), text.Clip(text.Line(request.Command), 200))
	// The ledger narrows the choice for a request that allows no standing approval.
	if request.Choice != choice {
		fmt.Println("This request can only be approved once.")
	}
	return nil
}

// keyList joins danger keys with spaces, as revoke takes them.
func keyList(keys []call.Key) string {
	var names []string
	for _, key := range keys {
		names = append(names, string(key))
	}
	return strings.Join(names, " ")
}

// listPending prints the requests that wait for a person, with how to answer them.
func listPending(_ []string, asJSON bool) error {
	requests, _, err := ledger().Standing()
	if err != nil {
		return ui.Failed(err, "if the file is damaged, the next request sets it aside; otherwise "+stateHint)
	}
	if asJSON {
		return ui.JSON(requests)
	}
	for _, r := range requests {
		id := ui.Yellow.On(os.Stdout, text.Line(r.ID))
		age := text.Length(time.Since(r.Created))
		fmt.Printf("%s  %s ago, %s in %s\n", id, age, text.Line(r.Host), text.Line(r.Dir))
		fmt.Printf("    %s\n", strings.ReplaceAll(text.Escape(r.Command), "\n", "\n    "))
		fmt.Printf("  It would %s (%s).\n", text.Line(r.Description), text.Line(keyList(r.Keys)))
		if r.Refused {
			fmt.Println("  The guardian denied it.")
		}
	}
	if len(requests) == 0 {
		fmt.Println("No request is open.")
	} else {
		fmt.Println("Answer with loopguard approve ID [--session|--always], or loopguard deny ID.")
	}
	return nil
}

// revoke takes back this workspace's grants for each key. It stops at a key that has none, which may be a typing
// mistake.
func revoke(keys []string) error {
	if len(keys) == 0 {
		return ui.Mistake("name the key to revoke; loopguard status lists the grants")
	}
	root, err := here()
	if err != nil {
		return err
	}
	for _, key := range keys {
		count, err := ledger().Revoke(call.Key(key), root)
		if err != nil {
			return ui.Failed(err, stateHint)
		}
		if count == 0 {
			return ui.Failed(fmt.Errorf("%s is not granted in %s", key, root), "loopguard status lists the grants")
		}
		fmt.Printf("Revoked %s.\n", text.Line(key))
	}
	return nil
}
