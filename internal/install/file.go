package install

import (
	"errors"
	"strings"

	"loopguard/internal/sys/store"
)

const maxSettings = 8 << 20

// readRaw returns a file's bytes as they are, and whether it exists.
func readRaw(path string) (string, bool, error) {
	data, err := store.ReadFile(path, maxSettings)
	content := string(data)
	switch {
	case store.Missing(err):
		return "", false, nil
	case strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff"):
		return "", true, errors.New("it is saved as UTF-16, and hosts read UTF-8")
	}
	return content, true, err
}

// fileStyle is how a file was saved. Editors work on normalized text, and the file is written back in its own style.
type fileStyle struct{ bom, crlf bool }

// styleOf counts a file as CRLF only if every line ends so. A file with mixed endings is edited as it is, and keeps
// them.
func styleOf(data string) fileStyle {
	lines := strings.Count(data, "\n")
	return fileStyle{strings.HasPrefix(data, store.BOM), lines > 0 && strings.Count(data, "\r\n") == lines}
}

// normalize takes off exactly what restore puts back. store.Text would also change mixed line endings.
func (s fileStyle) normalize(data string) string {
	if s.crlf {
		data = strings.ReplaceAll(data, "\r\n", "\n")
	}
	return strings.TrimPrefix(data, store.BOM)
}

// restore gives normalized text the style again.
func (s fileStyle) restore(text string) string {
	if s.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if s.bom && text != "" {
		text = store.BOM + text
	}
	return text
}
