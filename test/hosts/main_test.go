//go:build hosts

// Package hosts runs the real agent hosts against a scripted model, with loopguard installed as a user installs it.
// It needs Linux with user namespaces. Run it with make test-hosts, which installs the hosts and sets
// HOSTS_DIR (where they are) and HOSTS (which of them to run).
package hosts

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"loopguard/test/kit"
)

func TestMain(m *testing.M) {
	if os.Getenv("HOSTS_DIR") == "" || len(chosen()) == 0 {
		fmt.Fprintln(os.Stderr, "HOSTS_DIR and HOSTS are not set: run make test-hosts")
		os.Exit(2)
	}
	status, err := offline(func() int { return kit.Main(m) })
	if err != nil {
		fmt.Fprintln(os.Stderr, "cutting the tests off from the network:", err)
		status = 1
	}
	os.Exit(status)
}

func chosen() []string { return strings.Fields(os.Getenv("HOSTS")) }

// onHosts runs test once for each of the hosts that HOSTS names, each time on a new rig.
func onHosts(t *testing.T, hosts []host, test func(*testing.T, *rig)) {
	t.Parallel()
	for _, h := range hosts {
		t.Run(h.name, func(t *testing.T) {
			if !slices.Contains(chosen(), h.name) {
				t.Skip("not in HOSTS")
			}
			t.Parallel()
			test(t, newRig(t, h))
		})
	}
}
