package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/install"
	"loopguard/internal/sys/text"
)

// validate checks the named files, or else all of the project's, and fails if any has a problem.
func validate(files []string, asJSON bool) error {
	root, err := here()
	if err != nil {
		return err
	}
	if len(files) == 0 {
		files = install.ProjectFiles(root)
	}
	if len(files) == 0 {
		err := errors.New("no file in this project runs or configures loopguard")
		return ui.Failed(err, "run loopguard install --project, or name a file")
	}
	var results []install.Validation
	exit := 0
	for _, file := range files {
		path, _ := filepath.Abs(file) // here has found the working folder
		result := install.Validate(root, path)
		results = append(results, result)
		if len(result.Problems) > 0 {
			exit = ui.ExitFailed
		}
	}
	if asJSON {
		return cmp.Or(ui.JSON(results), ui.Exit(exit))
	}
	for _, result := range results {
		if len(result.Problems) == 0 {
			fmt.Println(text.Line(result.File) + ": ok")
		}
		for _, problem := range result.Problems {
			fmt.Println(text.Line(problem))
		}
	}
	return ui.Exit(exit)
}
