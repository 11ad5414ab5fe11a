package main

import (
	"fmt"
	"os"
	"slices"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/install"
	"loopguard/internal/sys/text"
)

// doctor prints what install.Doctor finds, and fails only if something is broken.
func doctor(_ []string, asJSON bool) error {
	root, err := here()
	if err != nil {
		return err
	}
	findings := install.Doctor(root, workingFolder())
	if asJSON {
		err = ui.JSON(findings)
	} else {
		printFindings(findings)
	}
	if err == nil && slices.ContainsFunc(findings, func(f install.Finding) bool { return f.Level == install.Broken }) {
		return ui.Exit(ui.ExitFailed)
	}
	return err
}

func printFindings(findings []install.Finding) {
	colours := map[install.Level]ui.Colour{install.OK: ui.Green, install.Note: ui.Yellow, install.Broken: ui.Red}
	for _, f := range findings {
		level := colours[f.Level].On(os.Stdout, fmt.Sprintf("%-6s", f.Level))
		fmt.Printf("%s %s: %s\n", level, f.Subject, text.Line(f.Message))
		if f.Fix != "" {
			fmt.Println("       fix: " + f.Fix)
		}
	}
}
