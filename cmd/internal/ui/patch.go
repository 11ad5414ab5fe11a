package ui

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/text"
)

// PrintPatch prints the patch that write makes. It is escaped and coloured only on a terminal; piped, it is exact, so
// that it can be applied.
func PrintPatch(write func(io.Writer) error) error {
	if !IsTerminal(os.Stdout) {
		return write(os.Stdout)
	}
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(write(writer)) }()
	return CopyLines(os.Stdout, reader, colourPatchLine)
}

// patchColours gives the colour of a patch's line by how the line starts.
var patchColours = []struct {
	start  string
	colour Colour
}{{"diff --git ", Bold}, {"@@", Cyan}, {"+", Green}, {"-", Red}, {"# ", Yellow}}

func colourPatchLine(line string) string {
	line = text.Escape(line)
	for _, kind := range patchColours {
		if body, whole := strings.CutSuffix(line, "\n"); whole && strings.HasPrefix(line, kind.start) {
			return kind.colour.On(os.Stdout, body) + "\n"
		}
	}
	return line
}

// CopyLines copies text through style, a line at a time. A very long line comes in pieces, so that memory is bounded.
func CopyLines(w io.Writer, r io.Reader, style func(string) string) error {
	out := bufio.NewWriter(w)
	lines := bufio.NewReaderSize(r, 64<<10)
	for {
		line, err := lines.ReadSlice('\n')
		if _, err := out.WriteString(style(strings.Replace(string(line), "\r\n", "\n", 1))); err != nil {
			return err
		}
		if errors.Is(err, io.EOF) {
			return out.Flush()
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// PrintStat prints the changed files and their line counts, which the caller has filled in, and then the totals.
func PrintStat(changes []tree.Change) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	var all tree.Change
	for _, c := range changes {
		fmt.Fprintf(table, "%s\t%s\t%s\n", strings.ReplaceAll(text.Line(c.Path), "\t", `\t`), c.Kind, lineCounts(c))
		all.Added += c.Added
		all.Removed += c.Removed
	}
	fmt.Fprintf(table, "%s, %s\n", text.Count(len(changes), "file"), lineCounts(all))
	return table.Flush()
}

// lineCounts says how many lines a change adds and removes, or why they are not counted.
func lineCounts(c tree.Change) string {
	switch {
	case c.Ignored:
		return "(ignored)"
	case !c.IsShown():
		return "(not shown)"
	case c.IsOfModeAlone():
		return fmt.Sprintf("(mode %o to %o)", c.Before.Mode, c.After.Mode)
	}
	return Green.On(os.Stdout, fmt.Sprint("+", c.Added)) + " " + Red.On(os.Stdout, fmt.Sprint("-", c.Removed))
}
