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
	var opts install.Options
	var hosts []string
	cmd := ui.Command(name, summary, func([]string) error {
		if err := completeOptions(&opts, hosts); err != nil {
			return err
		}
		return run(opts)
	})
	cmd.Flags().StringArrayVar(&hosts, "host", nil, "only the host with this `NAME`; may be repeated")
	cmd.Flags().BoolVar(&opts.User, "user", false, "in your home folder, for every project")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show the changes, and make none")
	cmd.Flags().BoolVar(&opts.Replace, "replace", false, "replace an edited skill or another's hook, and keep a backup")
	ui.Offer(cmd, host.Names(), "host")
	return cmd
}

// completeOptions fills in the workspace, and the hosts from the values of --host. Each value may be a list, and a host
// brings along any other that comes in the same program.
func completeOptions(opts *install.Options, hosts []string) (err error) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(hosts, " "), ",", " ")) {
		h := host.Named(strings.ToLower(name))
		if h == nil {
			return ui.Usage(fmt.Errorf("unknown host %q", name), hostsHint())
		}
		for _, h := range []*host.Host{h, host.Named(h.Setup.Brings)} {
			if h != nil && !slices.Contains(opts.Hosts, h) {
				opts.Hosts = append(opts.Hosts, h)
			}
		}
	}
	hasNoProjectFile := func(h *host.Host) bool { return h.Setup.Project == "" }
	if store.Home() == "" && (opts.User || slices.ContainsFunc(opts.Hosts, hasNoProjectFile)) {
		return ui.Usage(errors.New("there is no home folder to install into"), "set HOME")
	}
	opts.Root, err = here()
	return err
}

func runInstall(opts install.Options) error {
	if opts.Hosts == nil {
		opts.Hosts = install.DetectHosts(opts.Root)
	}
	if len(opts.Hosts) == 0 {
		err := errors.New("found no agent host on PATH, in this project or in your home folder")
		return ui.Failed(err, hostsHint())
	}
	if opts.User {
		binary, err := ownPath()
		if err != nil {
			return err
		}
		opts.Binary = binary
	}
	outcomes := install.Install(opts)
	for _, o := range outcomes {
		printChanges(opts, o, "already installed")
		if step := nextStep(o.Host, opts.User); step != "" && o.Err == nil {
			fmt.Println("  next: " + step)
		}
	}
	if _, err := exec.LookPath("loopguard"); err != nil && !opts.User {
		fmt.Println("loopguard is not on PATH, and until it is the hook passes everything.")
	}
	if !opts.DryRun && !slices.ContainsFunc(outcomes, outcomeFailed) {
		fmt.Println("loopguard doctor tells whether it is really on.")
	}
	return exitForOutcomes(outcomes)
}

// nextStep returns what the user still has to do in the host after an install, or "".
func nextStep(h *host.Host, forUser bool) string {
	if forUser && h.Setup.ProjectStep {
		return ""
	}
	return h.Setup.Step
}

// ownPath returns the path of this binary, for a hook line. It prefers the name on PATH, which outlasts an upgrade that
// moves the file behind a link.
func ownPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	listed, _ := exec.LookPath("loopguard")
	selfInfo, selfErr := os.Stat(self)
	listedInfo, listedErr := os.Stat(listed)
	if selfErr == nil && listedErr == nil && os.SameFile(selfInfo, listedInfo) {
		return listed, nil
	}
	return self, nil
}

func runUninstall(opts install.Options) error {
	if opts.Hosts == nil {
		opts.Hosts = host.All
	}
	untouched := func(o install.Outcome) bool { return o.Changes == nil && o.Notes == nil && o.Err == nil }
	outcomes := slices.DeleteFunc(install.Uninstall(opts), untouched)
	for _, o := range outcomes {
		printChanges(opts, o, "nothing removed")
	}
	if len(outcomes) == 0 {
		fmt.Println("Nothing to remove. Hooks in a project and hooks installed with --user are removed separately.")
	}
	return exitForOutcomes(outcomes)
}

// printChanges prints what was done for one host, or the words in unchanged if nothing was.
func printChanges(opts install.Options, o install.Outcome, unchanged string) {
	fmt.Println(o.Host.Title)
	for _, c := range o.Changes {
		name := install.ShortPath(opts.Root, c.Path)
		if opts.DryRun {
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

func outcomeFailed(o install.Outcome) bool { return o.Err != nil }

func exitForOutcomes(outcomes []install.Outcome) error {
	if slices.ContainsFunc(outcomes, outcomeFailed) {
		return ui.Exit(ui.ExitFailed)
	}
	return nil
}
