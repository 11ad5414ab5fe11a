package report

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"loopguard/internal/event/redact"
	"loopguard/internal/sys/text"
)

// This file divides a patch in git's format among its files, and bounds what a page holds of it.

const (
	// roomForFile and roomForPage bound the bytes of patch. The first holds 50,000 long lines.
	roomForFile = 8 << 20
	roomForPage = 24 << 20
	// longestLine is in characters. A longer line is minified code or data, which no one reads.
	longestLine = 1000
)

// filePatch is one file's part of a patch.
type filePatch struct {
	// signs has the first byte of each line, and text the rest, which then reads as the file does.
	signs          []byte
	text           strings.Builder
	added, removed int
	isCut          bool
	isBinary       bool
	modes          []string
}

// readPatches returns each file's part of what write writes, by its path.
func readPatches(write func(io.Writer) error) (map[string]*filePatch, error) {
	from, to := io.Pipe()
	go func() { to.CloseWithError(write(to)) }()
	patches := map[string]*filePatch{}
	current, isInHunk := &filePatch{}, false
	lines := bufio.NewReaderSize(from, 8*longestLine)
	for {
		line, err := readStartOfLine(lines)
		switch names, startsFile := strings.CutPrefix(line, "diff --git "); {
		case errors.Is(err, io.EOF):
			return patches, nil
		case err != nil:
			return nil, err
		case startsFile:
			// A file that has become a link has two parts.
			name := patchedPath(names)
			if patches[name] == nil {
				patches[name] = &filePatch{}
			}
			current, isInHunk = patches[name], false
		case isInHunk || strings.HasPrefix(line, "@@"):
			isInHunk = true
			current.addLine(line)
		default:
			current.addHeader(line)
		}
	}
}

// readStartOfLine reads a line, and returns as much of it as the reader's buffer holds.
func readStartOfLine(lines *bufio.Reader) (string, error) {
	start, err := lines.ReadSlice('\n')
	line := string(bytes.TrimSuffix(bytes.TrimSuffix(start, []byte("\n")), []byte("\r")))
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = lines.ReadSlice('\n')
	}
	return line, err
}

// patchedPath returns the path in "a/PATH b/PATH". No patch here has renames, so the two halves are equally long.
func patchedPath(names string) string {
	name := names[:len(names)/2]
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	return strings.TrimPrefix(name, "a/")
}

func (p *filePatch) addHeader(line string) {
	p.isBinary = p.isBinary || strings.HasPrefix(line, "Binary files ")
	if strings.HasPrefix(line, "old mode ") || strings.HasPrefix(line, "new mode ") {
		p.modes = append(p.modes, text.Line(line[len("old mode "):]))
	}
}

func (p *filePatch) addLine(line string) {
	// The history's patches have a comment between files for each one that they do not show.
	if line == "" || !strings.Contains(`@+- \`, line[:1]) {
		return
	}
	switch line[0] {
	case '+':
		p.added++
	case '-':
		p.removed++
	}
	if p.isCut = p.isCut || p.text.Len() > roomForFile; p.isCut {
		return
	}
	p.signs = append(p.signs, line[0])
	p.text.WriteString(line[1:] + "\n")
}

// hunks returns the lines with their secrets masked. They are masked together, since a line from the middle of a
// private key says little by itself, and before they are clipped, since a part of a secret may no longer look like one.
func (p *filePatch) hunks() string {
	var out strings.Builder
	lines := strings.Split(redact.Secrets(p.text.String()), "\n")
	for i := range min(len(lines), len(p.signs)) {
		out.WriteString(string(p.signs[i]) + text.Escape(text.Clip(lines[i], longestLine)) + "\n")
	}
	return out.String()
}

// fill gives a file its patch. The counts are taken from here, since the journal counts no lines in a large file.
func (p *filePatch) fill(f *File) {
	f.Patch, f.IsCut, f.Added, f.Removed = p.hunks(), p.isCut, p.added, p.removed
	switch {
	case p.isBinary:
		f.Note = "It is binary, or too large to show."
	case len(p.modes) == 2:
		f.Note = "Its mode changed from " + p.modes[0] + " to " + p.modes[1] + "."
	case f.Patch == "":
		f.Note = "It is empty."
	}
}

// shareRoomForPatches cuts the largest patches short until all fit on one page.
func shareRoomForPatches(tasks []*Task) {
	for limit := roomForFile; limit > 0; limit /= 2 {
		total := 0
		for _, t := range tasks {
			for i := range t.Files {
				t.Files[i].cutPatch(limit)
				total += len(t.Files[i].Patch)
			}
		}
		if total <= roomForPage {
			return
		}
	}
}

// cutPatch keeps the whole lines within limit bytes.
func (f *File) cutPatch(limit int) {
	if len(f.Patch) > limit {
		f.Patch, f.IsCut = f.Patch[:strings.LastIndexByte(f.Patch[:limit], '\n')+1], true
	}
}
