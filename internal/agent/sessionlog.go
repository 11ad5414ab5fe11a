package agent

import (
	"bufio"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/store"
)

// sessionFile finds the host's own file about a session: the one below dir whose name has the session's id between the
// globs before and after. It returns "" if there is none.
func sessionFile(dir, before, session, after string) string {
	if session == "" || strings.ContainsAny(session, `/\*?[.`) {
		return ""
	}
	names, _ := fs.Glob(os.DirFS(dir), before+session+after) // the pattern is valid
	if len(names) == 0 {
		return ""
	}
	return filepath.Join(dir, names[0])
}

// lastRecords yields the JSON lines near the end of the file that sessionFile finds.
func lastRecords(dir, before, session, after string) iter.Seq[gjson.Result] {
	const window = 4 << 20
	return func(yield func(gjson.Result) bool) {
		file, info, err := store.Open(sessionFile(dir, before, session, after))
		if err != nil {
			return
		}
		defer file.Close()
		lines := bufio.NewScanner(io.NewSectionReader(file, max(0, info.Size()-window), window))
		lines.Buffer(nil, window+1)
		for lines.Scan() {
			if line := lines.Text(); store.IsJSON(line) && !yield(gjson.Parse(line)) {
				return
			}
		}
	}
}
