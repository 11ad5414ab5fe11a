package cli

import (
	"fmt"
	"path/filepath"

	"loopguard/internal/setup"
	"loopguard/internal/ui"
)

func validate(flags ui.Flags, args []string) error {
	asJSON := flags.Bool("json", false, "")
	files, err := flags.Operands(args, -1)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		root, err := here()
		if err != nil {
			return err
		}
		files = []string{filepath.Join(root, "hooks.json")}
	}
	var results []setup.Validation
	exit := 0
	for _, file := range files {
		result := setup.Validate(file)
		results = append(results, result)
		if len(result.Problems) > 0 {
			exit = ui.ExitFailed
		}
	}
	if *asJSON {
		if err := ui.JSON(results); err != nil {
			return err
		}
		return ui.Exit(exit)
	}
	for _, result := range results {
		if len(result.Problems) == 0 {
			fmt.Println(ui.Line(result.File) + ": ok")
		}
		for _, problem := range result.Problems {
			fmt.Println(ui.Line(problem))
		}
	}
	return ui.Exit(exit)
}
