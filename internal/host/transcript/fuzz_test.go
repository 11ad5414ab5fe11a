package transcript_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loopguard/internal/host"
	"loopguard/internal/host/transcript"
	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

// With each host's reader, Latest must find what reading every line forwards does.
func FuzzTranscript(f *testing.F) {
	for _, text := range kit.Seeds(f, "transcripts/*/*") {
		f.Add(text)
		for line := range strings.Lines(text) {
			f.Add(line)
		}
	}
	path := filepath.Join(f.TempDir(), "transcript")
	f.Fuzz(func(t *testing.T, text string) {
		text = text[:min(len(text), transcript.Window)]
		kit.Check(t, os.WriteFile(path, []byte(text), 0o600))
		for _, h := range host.All {
			var want transcript.Found
			offset := 0
			for line := range strings.Lines(text) {
				if m, ok := h.Record(strings.TrimPrefix(line, store.BOM)); ok {
					want = transcript.Found{Message: m, Offset: int64(offset)}
				}
				offset += len(line)
			}
			got, _ := transcript.Latest(path, h.Record, false)
			if got.Text != want.Text || got.Invokes != want.Invokes || got.Offset != want.Offset {
				t.Errorf("%s: found %+v, want %+v", h.Name, got, want)
			}
		}
	})
}
