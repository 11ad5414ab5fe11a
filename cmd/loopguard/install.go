package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/host"
	"loopguard/internal/install"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

func hostsHint() string { return "name one with --host: " + strings.Join(host.Names(), " ") }

// setupCommand makes install or uninstall, which take the same flags.
func setupCommand(name, summary string, run func(install.Options) error) *cobra.Command {
	var r install.Options
	var hosts []string
	cmd := ui.Command(name, summary, func([]string) error {
		if err := completeRequest(&r, hosts); err != nil {
			return err
		}
		return run(r)
	})
	cmd.Flags().StringArrayVar(&hosts, "host", nil, "only the host with this `NAME`; may be repeated")
	cmd.Flags().BoolVar(&r.User, "user", false, "in your home folder, for every project")
	cmd.Flags().BoolVar(&r.DryRun, "dry-run", false, "show the changes, and make none")
	cmd.Flags().BoolVar(&r.Replace, "replace", false, "replace an edited skill or another's hook, and keep a backup")
	ui.Offer(cmd, host.Names(), "host")
	return cmd
}

func completeRequest(r *install.Options, hosts []string) (err error) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(hosts, " "), ",", " ")) {
		h := host.Named(strings.ToLower(name))
		if h == nil {
			return ui.Usage(fmt.Errorf("unknown host %q", name), hostsHint())
		}
		for _, h := range []*host.Host{h, host.Named(h.Setup.Brings)} {
			if h != nil && !slices.Contains(r.Hosts, h) {
				r.Hosts = append(r.Hosts, h)
			}
		}
	}
	hasNoProjectFile := func(h *host.Host) bool { return h.Setup.Project == "" }
	if store.Home() == "" && (r.User || slices.ContainsFunc(r.Hosts, hasNoProjectFile)) {
		return ui.Usage(errors.New("there is no home folder to install into"), "set HOME")
	}
	r.Root, err = here()
	return err
}

func runInstall(r install.Options) error {
	if r.Hosts == nil {
		r.Hosts = install.DetectHosts(r.Root)
	}
	if len(r.Hosts) == 0 {
		err := errors.New("found no agent host on PATH, in this project or in your home folder")
		return ui.Failed(err, hostsHint())
	}
	if r.User {
		binary, err := ownPath()
		if err != nil {
			return err
		}
		r.Binary = binary
	}
	outcomes := install.Install(r)
	for _, o := range outcomes {
		printChanges(r, o, "already installed")
		step := o.Host.Setup.Step
		if step != "" && o.Err == nil && (!r.User || !o.Host.Setup.ProjectStep) {
			fmt.Println("  next: " + step)
		}
	}
	if _, err := exec.LookPath("loopguard"); err != nil && !r.User {
		fmt.Println("loopguard is not on PATH, and until it is the hook passes everything.")
	}
	if !r.DryRun && !slices.ContainsFunc(outcomes, failed) {
		fmt.Println("loopguard doctor tells whether it is really on.")
	}
	return exitFor(outcomes)
}

// ownPath prefers the name on PATH, which outlasts an upgrade that moves the file behind a link.
func ownPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	listed, _ := exec.LookPath("loopguard")
	a, errA := os.Stat(self)
	b, errB := os.Stat(listed)
	if errA == nil && errB == nil && os.SameFile(a, b) {
		return listed, nil
	}
	return self, nil
}

func runUninstall(r install.Options) error {
	if r.Hosts == nil {
		r.Hosts = host.All
	}
	untouched := func(o install.Outcome) bool { return o.Changes == nil && o.Notes == nil && o.Err == nil }
	outcomes := slices.DeleteFunc(install.Uninstall(r), untouched)
	for _, o := range outcomes {
		printChanges(r, o, "nothing removed")
	}
	if len(outcomes) == 0 {
		fmt.Println("Nothing to remove. Hooks in a project and hooks installed with --user are removed separately.")
	}
	return exitFor(outcomes)
}

func printChanges(r install.Options, o install.Outcome, unchanged string) {
	fmt.Println(o.Host.Title)
	for _, c := range o.Changes {
		name := install.ShortPath(r.Root, c.Path)
		if r.DryRun {
			diff := strings.ReplaceAll(c.Diff(name), "\r\n", "\n")
			fmt.Printf("  would %s %s\n%s", c.Verb(), text.Line(name), text.Escape(diff))
		} else {
			fmt.Printf("  %sd %s\n", c.Verb(), text.Line(name))
		}
	}
	if o.Err != nil {
		ui.Report(program, o.Err)
	} else if o.Changes == nil {
		fmt.Println("  " + unchanged)
	}
	for _, note := range o.Notes {
		fmt.Println("  note: " + text.Line(note))
	}
}

func failed(o install.Outcome) bool { return o.Err != nil }

func exitFor(outcomes []install.Outcome) error {
	if slices.ContainsFunc(outcomes, failed) {
		return ui.Exit(ui.ExitFailed)
	}
	return nil
}
