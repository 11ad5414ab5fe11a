package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/host"
	"loopguard/internal/setup"
	"loopguard/internal/store"
	"loopguard/internal/sys/text"
)

const installArgs = "[--host H]... [--user] [--dry-run] [--replace]"

func hostsHint() string { return "name one with --host: " + strings.Join(host.Names(), " ") }

func parseRequest(flags ui.Flags, args []string) (r setup.Request, err error) {
	names := flags.List("host")
	flags.BoolVar(&r.User, "user", false, "")
	flags.BoolVar(&r.DryRun, "dry-run", false, "")
	flags.BoolVar(&r.Replace, "replace", false, "")
	if _, err := flags.Operands(args, 0); err != nil {
		return r, err
	}
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(*names, " "), ",", " ")) {
		h := host.Named(strings.ToLower(name))
		if h == nil {
			return r, ui.Usage(fmt.Errorf("unknown host %q", name), hostsHint())
		}
		if !slices.Contains(r.Hosts, h) {
			r.Hosts = append(r.Hosts, h)
		}
	}
	hasNoProjectFile := func(h *host.Host) bool { return h.Setup.Project == "" }
	if store.Home() == "" && (r.User || slices.ContainsFunc(r.Hosts, hasNoProjectFile)) {
		return r, ui.Usage(errors.New("there is no home folder to install into"), "set HOME")
	}
	r.Root, err = here()
	return r, err
}

func install(flags ui.Flags, args []string) error {
	r, err := parseRequest(flags, args)
	if err != nil {
		return err
	}
	if r.Hosts == nil {
		r.Hosts = setup.Found(r.Root)
	}
	if len(r.Hosts) == 0 {
		return ui.Failed(errors.New("found no agent host on PATH, in this project or in your home folder"), hostsHint())
	}
	if r.User {
		if r.Binary, err = ownPath(); err != nil {
			return err
		}
	}
	outcomes := setup.Install(r)
	for _, o := range outcomes {
		printChanges(r, o, "already installed")
		if step := o.Host.Setup.Step; step != "" && o.Err == nil && (!r.User || !o.Host.Setup.ProjectStep) {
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
	if b, errB := os.Stat(listed); errA == nil && errB == nil && os.SameFile(a, b) {
		return listed, nil
	}
	return self, nil
}

func uninstall(flags ui.Flags, args []string) error {
	r, err := parseRequest(flags, args)
	if err != nil {
		return err
	}
	if r.Hosts == nil {
		r.Hosts = host.All
	}
	outcomes := slices.DeleteFunc(setup.Uninstall(r), func(o setup.Outcome) bool { return o.Changes == nil && o.Err == nil })
	for _, o := range outcomes {
		printChanges(r, o, "")
	}
	if len(outcomes) == 0 {
		fmt.Println("Nothing to remove. Hooks in a project and hooks installed with --user are removed separately.")
	}
	return exitFor(outcomes)
}

func printChanges(r setup.Request, o setup.Outcome, unchanged string) {
	fmt.Println(o.Host.Title)
	for _, c := range o.Changes {
		name := setup.Short(r.Root, c.Path)
		if r.DryRun {
			fmt.Printf("  would %s %s\n%s", c.Verb(), text.Line(name), text.Escape(strings.ReplaceAll(c.Diff(name), "\r\n", "\n")))
		} else {
			fmt.Printf("  %sd %s\n", c.Verb(), text.Line(name))
		}
	}
	if ui.Report("loopguard", o.Err) == 0 && o.Changes == nil {
		fmt.Println("  " + unchanged)
	}
}

func failed(o setup.Outcome) bool { return o.Err != nil }

func exitFor(outcomes []setup.Outcome) error {
	if slices.ContainsFunc(outcomes, failed) {
		return ui.Exit(ui.ExitFailed)
	}
	return nil
}
