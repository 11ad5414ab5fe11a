package install

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host"
	"loopguard/internal/install/edit"
	"loopguard/internal/sys/store"
)

// whyIgnored lists the reasons for which the host would ignore the hook in a JSON file with this text: a flaw that its
// parser rejects, or disableAllHooks.
func (p place) whyIgnored(text string) []string {
	d, err := edit.ParseJSON(store.Text([]byte(text)))
	if err != nil {
		return nil
	}
	var problems []string
	for _, f := range []struct {
		flaw    host.Flaw
		name    string
		isThere bool
	}{
		{host.Comment, "a comment", d.HasComment()},
		{host.TrailingComma, "a trailing comma", d.HasTrailingComma()},
		{host.BOM, "a byte order mark (BOM)", styleOf(text).bom},
	} {
		if f.isThere && p.Setup.Rejects&f.flaw != 0 && strings.Contains(text, "loopguard") {
			problems = append(problems, p.Title+" drops a file that has "+f.name)
		}
	}
	if d.Plain("disableAllHooks") == "true" {
		problems = append(problems, "disableAllHooks switches the hook off")
	}
	return problems
}

const notAwaited = `with "async", the host does not wait for the hook's verdict`

// isNotAwaited reports whether the host would run a tool without waiting for one of the entries.
func (p place) isNotAwaited(entries []entry) bool {
	return slices.ContainsFunc(entries, func(e entry) bool {
		return kindOf(p.Host, e) == call.BeforeTool && gjson.Get(e.Entry, "async").Bool()
	})
}
