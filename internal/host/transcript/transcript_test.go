package transcript

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loopguard/internal/call"
)

func readLine(line string) (call.Message, bool) {
	return call.Message{Text: line, Invokes: strings.Contains(line, call.Skill)}, strings.HasPrefix(line, "user")
}

// Reading backwards in chunks must find what reading the whole window forwards does.
func TestAgreesWithReadingForwards(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := filepath.Join(t.TempDir(), "transcript")
	starts := []string{"user ", "user " + call.Skill, "tool ", "tool ", "tool ", "tool ", "tool " + call.Skill}
	lengths := []int{0, 100, chunk - 6, chunk - 5, 5 * chunk, Window / 2}
	for range 200 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(starts[random.IntN(len(starts))] + strings.Repeat("user", lengths[random.IntN(len(lengths))]/4+random.IntN(2)) + "\n")
		}
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		var want Found
		offset := 0
		for line := range strings.Lines(text.String()) {
			if m, ok := readLine(line); ok && offset >= text.Len()-Window {
				want = Found{Message: m, Offset: int64(offset)}
			}
			offset += len(line)
		}
		if got, _ := Latest(path, readLine, false); got.Text != want.Text || got.Offset != want.Offset {
			t.Fatalf("found the line at %d, want %d, of %d", got.Offset, want.Offset, text.Len())
		}
		if got, _ := Latest(path, readLine, true); got.Invokes != want.Invokes {
			t.Fatalf("invoked = %v, want %v", got.Invokes, want.Invokes)
		}
	}
}
