package host

import (
	"bufio"
	"io"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host/rawjson"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// Trace is the path of a file by which the hook of one run shows that it is on: the hook creates the file at its first
// call. The file also lists the denied calls, since a host may report a denial and not say of which call.
type Trace string

// The hook is given its Trace by the flag or, where its line is an installed one, by the variable.
// The variable's name is one that Gemini CLI always hands on.
const (
	TraceFlag     = "--trace"
	TraceVariable = "GEMINI_CLI_LOOPGUARD_TRACE"
)

// TraceIn returns the trace of the run that has this private folder.
func TraceIn(private string) Trace { return Trace(filepath.Join(private, "trace")) }

// Exists reports whether the hook has been called.
func (t Trace) Exists() bool { return workspace.Exists(string(t)) }

// Leave creates the trace, to show that the hook has been called.
func (t Trace) Leave() error {
	if t.Exists() {
		return nil
	}
	return store.Append(string(t), nil)
}

// AddDenial adds a denied call to the trace.
func (t Trace) AddDenial(tool, subject string) error {
	const longest = 2000
	line := rawjson.ObjectOf(
		"tool", rawjson.Quote(text.Clip(tool, longest)),
		"subject", rawjson.Quote(text.Clip(subject, longest)))
	return store.Append(string(t), []byte(line+"\n"))
}

// TraceReader reads the denied calls in a trace, in order and each once.
type TraceReader struct{ offset int64 }

// Next returns the next denied call in the trace, or two empty strings if there is none.
func (r *TraceReader) Next(t Trace) (tool, subject string) {
	const longestLine = 64 << 10
	file, _, err := store.Open(string(t))
	if err != nil {
		return "", ""
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.NewSectionReader(file, r.offset, longestLine)).ReadString('\n')
	if !strings.HasSuffix(line, "\n") {
		return "", ""
	}
	r.offset += int64(len(line))
	return gjson.Get(line, "tool").Str, gjson.Get(line, "subject").Str
}
