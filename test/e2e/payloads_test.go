package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"loopguard/test/kit"
)

func TestPayloads(t *testing.T) {
	for _, host := range []string{"antigravity", "claude"} {
		w := kit.New(t)
		w.StartLoop()
		files, _ := filepath.Glob(kit.Repo("testdata/payloads", host, "*"))
		for _, file := range files {
			name := filepath.Base(file)
			edits := (strings.Contains(name, "write") || strings.Contains(name, "edit")) && name != "write-artifact.json"
			w.Hook(w.Fill(w.Read(file))).Is(edits)
		}
		files, _ = filepath.Glob(kit.Repo("testdata/transcripts", host, "*"))
		for _, file := range files {
			w := kit.New(t)
			w.Write(kit.TranscriptFile, w.Fill(w.Read(file)))
			armed := strings.HasPrefix(filepath.Base(file), "invoked") && !strings.Contains(file, "moved-on")
			w.Hook(w.Fixture("payloads/" + host + "/write.json")).Is(armed)
		}
	}
}
