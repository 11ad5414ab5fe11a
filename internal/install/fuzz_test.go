package install

import (
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"loopguard/internal/host"
)

func FuzzJSONSettings(f *testing.F) {
	hosts := slices.DeleteFunc(slices.Clone(host.All), func(h *host.Host) bool { return h.Setup.Format != host.Grouped && h.Setup.Format != host.Flat })
	for i := range hosts {
		for _, text := range []string{
			"", "// nothing yet", `{"model":"a","hooks":null}`,
			"{\n\t// mine\n\t\"env\": {\"A\": [1, 2,]}, /* too */\n\t\"hooks\": {\"PreToolUse\": [{\"matcher\": \"Bash\", \"hooks\": [{\"command\": \"lint\"}]},],},\n}\n",
			`{"version":1,"hooks":{"preToolUse":[{"command":"loopguard hook"}, // old` + "\n" + `{"bash":"x"}]},"z":true}`,
		} {
			f.Add(text, uint8(i))
		}
	}
	f.Fuzz(func(t *testing.T, text string, pick uint8) {
		checkEditor(t, hosts[int(pick)%len(hosts)], text, func(text string) ([]byte, error) {
			return hujson.Standardize([]byte(text))
		})
	})
}

func FuzzYAMLSettings(f *testing.F) {
	for _, text := range []string{
		"", "# nothing yet", "{}\n", "model: a\nhooks: {} # none\n", "---\nhooks:\nprompt: |\n  a\n\n  b\nlist:\n- 1\n",
		"hooks:\n    pre_tool_call:\n    - command: lint # mine\n      timeout: 5\n    other: []\nz: &a {b: 'c'}\ny: *a\n",
		"hooks:\n  pre_tool_call:\n    - matcher: terminal\n      command: loopguard hook\nz: \"1\"\n",
		"prompt: |\n a line break would change this", "\r\r0:", "# mixed\r\n# ends\r\nhooks:\r\n  other: []\nz: 1\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkEditor(t, host.Named("hermes"), text, func(text string) ([]byte, error) { return yaml.YAMLToJSON([]byte(text)) })
	})
}

// checkEditor adds the hook to text, adds it again and removes it. A refusal is fine; damage is not.
func checkEditor(t *testing.T, h *host.Host, text string, toJSON func(string) ([]byte, error)) {
	e := hookTarget(h, "settings", "")
	added, err := e.add(text, false)
	if err != nil {
		return
	}
	if entries, err := e.entries(added); err != nil || len(entries) < len(h.Setup.Events) {
		t.Fatalf("%d entries, %v, in %q", len(entries), err, added)
	}
	if again, err := e.add(added, false); err != nil || again != added {
		t.Fatalf("a second add made %q of %q: %v", again, added, err)
	}
	removed, err := e.remove(added, "")
	// Where hooks have names, one that runs loopguard under another name is the user's.
	if entries, _ := e.entries(removed); err != nil || slices.ContainsFunc(entries, entry.onlyRunsHook) && !h.Setup.NamesHooks {
		t.Fatalf("remove made %q of %q: %v", removed, added, err)
	}
	before, err := toJSON(text)
	if err != nil {
		return
	}
	for _, edited := range []string{added, removed} {
		after, _ := toJSON(edited) // what does not parse has no keys
		if want, got := otherKeys(h, before), otherKeys(h, after); !slices.Equal(got, want) {
			t.Fatalf("the user's keys %q became %q in %q", want, got, edited)
		}
	}
}

func otherKeys(h *host.Host, object []byte) (members []string) {
	gjson.GetBytes(object, "@ugly").ForEach(func(key, value gjson.Result) bool {
		if key.Type == gjson.String && key.Str != h.Setup.Root && key.Str != "version" {
			members = append(members, key.Str+"="+strings.TrimSpace(value.Raw))
		}
		return true
	})
	return members
}
