package tree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"loopguard/internal/history/blob"
)

// MaxShown is the size above which a patch treats a file as binary.
const MaxShown = 16 << 20

// ErrNotText means that a change has no lines to show: the file is binary or too large, or is withheld.
var ErrNotText = errors.New("the file is not shown as text")

// Contents reads the files that changes name.
type Contents struct {
	Blobs blob.Store
	// GitDir is the repository to ask for a content that the store lacks, or "".
	GitDir string
	// Largest is the size above which a file is not read.
	Largest int64
}

// Texts returns a changed file before and after. A side on which there is no file is "".
func (c Contents) Texts(ctx context.Context, change Change) (before, after string, err error) {
	if !change.IsShown() || max(change.Before.Size, change.After.Size) > c.Largest {
		return "", "", ErrNotText
	}
	before, err = c.text(ctx, change.Before)
	if err == nil {
		after, err = c.text(ctx, change.After)
	}
	return before, after, err
}

func (c Contents) text(ctx context.Context, n Node) (string, error) {
	const sniffed = 8000 // Git looks at as much.
	if n.Kind == Absent {
		return "", nil
	}
	var data []byte
	wanted := []blob.Wanted{{ID: n.Content, Size: n.Size, GitDir: c.GitDir}}
	err := c.Blobs.Each(ctx, wanted, func(_ int, content io.Reader) (err error) {
		data, err = io.ReadAll(content)
		return err
	})[0]
	if err == nil && bytes.IndexByte(data[:min(len(data), sniffed)], 0) >= 0 {
		err = ErrNotText
	}
	return string(data), err
}

// CountLines fills in how many lines each change adds and removes. The figures are only for show, so it passes over
// a file that it cannot read, and gives up on those that it has not reached in time.
func (c Contents) CountLines(ctx context.Context, changes []Change) {
	const limit = 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	c.Largest = min(c.Largest, blob.Small)
	for i := 0; i < len(changes) && ctx.Err() == nil; i++ {
		before, after, err := c.Texts(ctx, changes[i])
		if err != nil {
			continue
		}
		for line := range strings.Lines(hunks(before, after)) {
			switch line[0] {
			case '+':
				changes[i].Added++
			case '-':
				changes[i].Removed++
			}
		}
	}
}

// hunks is a unified diff without the two lines that name the files.
func hunks(before, after string) string {
	patch := diff.Diff("a", []byte(before), "b", []byte(after))
	return strings.TrimPrefix(string(patch), "diff a b\n--- a\n+++ b\n")
}

// Patch returns one change in git's format, so that "git apply" takes it. A file whose content is not shown gets a
// line that names it and says why, which git passes over.
func (c Contents) Patch(ctx context.Context, change Change) string {
	if why := change.whyHidden(); why != "" {
		return fmt.Sprintf("# %s was %s; %s\n", quotePath(change.Path), change.Kind, why)
	}
	// Git has no way to say that a file became a link, other than to remove the one and add the other.
	if change.Kind == Changed && change.Before.Kind != change.After.Kind {
		removal := Change{Path: change.Path, Kind: Removed, Before: change.Before}
		addition := Change{Path: change.Path, Kind: Added, After: change.After}
		return c.Patch(ctx, removal) + c.Patch(ctx, addition)
	}
	header, from, to := change.header()
	if change.Before.Content == change.After.Content {
		return header
	}
	before, after, err := c.Texts(ctx, change)
	switch {
	case errors.Is(err, ErrNotText):
		return fmt.Sprintf("%sBinary files %s and %s differ\n", header, from, to)
	case err != nil:
		return fmt.Sprintf("# %s was %s; %v\n", quotePath(change.Path), change.Kind, err)
	case before == after: // An empty file has come or gone.
		return header
	}
	return fmt.Sprintf("%s--- %s\n+++ %s\n%s", header, withTab(from), withTab(to), hunks(before, after))
}

func (c Change) whyHidden() string {
	switch {
	case c.Ignored || c.Before.Ignored:
		return "git ignores it, so its content is not shown"
	case c.Withheld:
		return "it is a copy of an ignored file, or was moved in from elsewhere, so its content is not shown"
	case c.TooLarge:
		return "it is too large to be copied"
	}
	return ""
}

// header returns the lines that open a file's patch, and the names of its two sides.
func (c Change) header() (header, from, to string) {
	from, to = quotePath("a/"+c.Path), quotePath("b/"+c.Path)
	header = fmt.Sprintf("diff --git %s %s\n", from, to)
	oldMode, newMode := gitMode(c.Before), gitMode(c.After)
	switch {
	case c.Kind == Added:
		header, from = header+"new file mode "+newMode+"\n", "/dev/null"
	case c.Kind == Removed:
		header, to = header+"deleted file mode "+oldMode+"\n", "/dev/null"
	case oldMode != newMode:
		header += "old mode " + oldMode + "\nnew mode " + newMode + "\n"
	}
	if c.Before.Content != c.After.Content {
		header += fmt.Sprintf("index %.7s..%.7s", c.Before.Content, c.After.Content)
		if c.Kind == Changed && oldMode == newMode {
			header += " " + newMode
		}
		header += "\n"
	}
	return header, from, to
}

func gitMode(n Node) string {
	switch {
	case n.Kind == Link:
		return "120000"
	case n.IsExecutable():
		return "100755"
	}
	return "100644"
}

// withTab ends a name that has a space in it with a tab, as git does so that patch(1) can find the name's end.
func withTab(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// quotePath quotes a name as git does, if it has a character that could end a line or a quotation.
func quotePath(name string) string {
	isValid := utf8.ValidString(name)
	var quoted strings.Builder
	for _, b := range []byte(name) {
		switch {
		case b == '"' || b == '\\':
			quoted.WriteString(`\` + string(b))
		case b < ' ' || b == 0x7f || b > 0x7f && !isValid:
			fmt.Fprintf(&quoted, `\%03o`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}
