package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog/report"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// reportCommand makes "run_loop report". The report on a terminal is that of "run_loop status".
func reportCommand() *cobra.Command {
	var file string
	var cmd *cobra.Command
	const summary = "write up a run as Markdown for a pull request, or as a page"
	cmd = ui.Command("report [ID]", summary, func(ids []string) error {
		if cmd.Flags().Changed("html") && file == "" {
			return ui.Mistake("--html needs the name of a file")
		}
		r, err := findRun(cmp.Or(ids...))
		switch {
		case err != nil:
			return err
		case r.Options.Command != nil:
			err := fmt.Errorf("run %s was another runner's loop, so there is no record of its work", r.ID)
			return ui.Usage(err, "name another run; run_loop list shows them")
		case file == "":
			return printMarkdown(r)
		}
		return writePage(r, file)
	})
	cmd.Flags().StringVar(&file, "html", "", "write one page with the diffs to `FILE`, or with - to stdout")
	return cmd
}

func printMarkdown(r *journal.Run) error {
	body, err := report.Gather(r, report.NamesOnly).Markdown()
	if err == nil {
		_, err = os.Stdout.WriteString(body)
	}
	return err
}

// writePage replaces the file in one step. Only the user may read it, since it holds their code.
func writePage(r *journal.Run, file string) error {
	refreshRequests(r)
	if file == "-" {
		return report.Gather(r, report.WithPatches).WritePage(os.Stdout)
	}
	const fix = "name a file in a folder that you can write to, as in --html night.html"
	path, err := pagePath(file)
	if err != nil {
		return ui.Usage(fmt.Errorf("cannot write the page to %s: %w", file, err), fix)
	}
	var page bytes.Buffer
	if err := report.Gather(r, report.WithPatches).WritePage(&page); err != nil {
		return err
	}
	if err := store.WriteFile(path, page.Bytes(), 0o600); err != nil {
		return ui.Failed(fmt.Errorf("cannot write the page to %s: %w", file, withoutPath(err)), fix)
	}
	fmt.Printf("Wrote %s. Open it in a browser.\n", text.Line(file))
	return nil
}

// pagePath returns the file that a name leads to. It refuses what a rename would harm, such as a device.
func pagePath(name string) (string, error) {
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		return "", errors.New("it is a folder")
	case err == nil && !info.Mode().IsRegular():
		return "", store.ErrNotRegular
	case err == nil:
		return filepath.EvalSymlinks(name)
	case !store.Missing(err):
		return "", withoutPath(err)
	case !workspace.IsDir(filepath.Dir(name)):
		return "", errors.New("there is no folder " + filepath.Dir(name))
	}
	return name, nil
}

// withoutPath drops the path from an error, where it would be said twice or be that of a temporary file.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
