package redact

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// lines returns the cases in a file of testdata. In them, ↵ stands for a line's end.
func lines(t *testing.T, name string) (cases []string) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			cases = append(cases, strings.ReplaceAll(line, "↵", "\n"))
		}
	}
	return cases
}

func TestEachSecretIsMaskedAndNothingElse(t *testing.T) {
	for _, marked := range lines(t, "secrets.txt") {
		var text, want string
		for i, part := range strings.Split(strings.ReplaceAll(marked, "»", "«"), "«") {
			text += part
			if i%2 == 1 {
				part = mask
			}
			want += part
		}
		if got := Secrets(text); got != want || text == want {
			t.Errorf("%s\nbecame\n%s", marked, got)
		}
		if again := Secrets(want); again != want {
			t.Errorf("a second masking made\n%s\nof\n%s", again, want)
		}
	}
}

func TestHarmlessTextStaysReadable(t *testing.T) {
	for _, text := range lines(t, "harmless.txt") {
		if got := Secrets(text); got != text {
			t.Errorf("%s\nbecame\n%s", text, got)
		}
	}
}

func TestRandomWordsAreMaskedInEachAlphabet(t *testing.T) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{
		lower + upper + digits, lower + upper + digits + "+/", lower + upper + digits + "-_", lower + upper,
		lower + digits, upper + "234567", digits + "abcdef",
	} {
		missed := 0
		for range 1000 {
			secret := make([]byte, 32)
			for i := range secret {
				secret[i] = alphabet[random.IntN(len(alphabet))]
			}
			if Secrets("deploy with "+string(secret)+".") != "deploy with "+mask+"." {
				missed++
			}
		}
		if t.Logf("missed %d of 1000 in %s", missed, alphabet); missed > 15 {
			t.Fail()
		}
	}
}

func TestContents(t *testing.T) {
	const text = "echo a b >f && sed -i 's/a b/c/' \"g\"; cat >h <<E\nbody\nE"
	if got := Contents(text); got != `echo … … >f && sed -i … "g"; cat >h <<…` {
		t.Errorf("got %s", got)
	}
}
