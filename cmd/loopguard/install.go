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

// setupCommand makes install or uninstall, which take the same flags. Without --user or --project, isForUser decides.
func setupCommand(name, summary string, isForUser func(install.Options) bool, run func(install.Options) error,
) *cobra.Command {
	var opts install.Options
	var hosts []string
	var inProject bool
	cmd := ui.Command(name, summary, func([]string) error {
		if opts.User && inProject {
			return ui.Mistake("give --user or --project, not both")
		}
		if err := completeOptions(&opts, hosts); err != nil {
			return err
		}
		opts.User = opts.User || !inProject && isForUser(opts)
		if err := checkHome(opts); err != nil {
			return err
		}
		return run(opts)
	})
	cmd.Flags().StringArrayVar(&hosts, "host", nil, "only the host with this `NAME`; may be repeated")
	cmd.Flags().BoolVar(&opts.User, "user", false, "in your home folder, for every project")
	cmd.Flags().BoolVar(&inProject, "project", false, "in this project, in files that a team commits")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show the changes, and make none")
	cmd.Flags().BoolVar(&opts.Replace, "replace", false, "replace an edited skill or another's hook, and keep a backup")
	ui.Offer(cmd, host.Names(), "host")
	return cmd
}

func installCommand() *cobra.Command {
	const summary = "add the hook and the skill to each host found, for you or with --project for a team"
	return setupCommand("install", summary, func(install.Options) bool { return true }, runInstall)
}

func uninstallCommand() *cobra.Command {
	const summary = "remove this project's hook and skill if it has them, and else yours"
	isForUser := func(opts install.Options) bool { return !install.IsInProject(opts.Root, hostsOrAll(opts)) }
	return setupCommand("uninstall", summary, isForUser, runUninstall)
}

func hostsOrAll(opts install.Options) []*host.Host {
	if opts.Hosts == nil {
		return host.All
	}
	return opts.Hosts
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
	opts.Root, err = here()
	return err
}

func checkHome(opts install.Options) error {
	hasNoProjectFile := func(h *host.Host) bool { return h.Setup.Project == "" }
	if store.Home() == "" && (opts.User || slices.ContainsFunc(opts.Hosts, hasNoProjectFile)) {
		return ui.Usage(errors.New("there is no home folder to install into"), "set HOME")
	}
	return nil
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
		fmt.Println("loopguard is not on PATH, and the hook passes everything wherever it cannot find it.")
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
	opts.Hosts = hostsOrAll(opts)
	untouched := func(o install.Outcome) bool { return o.Changes == nil && o.Notes == nil && o.Err == nil }
	outcomes := slices.DeleteFunc(install.Uninstall(opts), untouched)
	for _, o := range outcomes {
		printChanges(opts, o, "nothing removed")
	}
	if len(outcomes) == 0 {
		fmt.Println("Nothing to remove.")
	}
	printWhatStays(opts)
	return exitForOutcomes(outcomes)
}

// printWhatStays names the install at the other level, and the history, which outlasts every install.
func printWhatStays(opts install.Options) {
	if opts.User && install.IsInProject(opts.Root, opts.Hosts) {
		fmt.Println("This project's install stays; loopguard uninstall --project removes it.")
	}
	if !opts.User && install.IsInHome(opts.Root, opts.Hosts) {
		fmt.Println("Your install for every project stays; loopguard uninstall --user removes it.")
	}
	if state := store.StateDir(); state != "" {
		fmt.Printf("The history stays in %s, with its copies of your files, secrets such as .env included.\n"+
			"loopguard saves --forget all erases them; deleting that folder erases the log too.\n", text.Line(state))
	}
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
