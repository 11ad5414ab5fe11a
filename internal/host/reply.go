package host

import (
	"strings"

	"github.com/tidwall/gjson"
)

// jsonReply writes one object from alternating keys and already encoded values.
// Hosts void a reply that has a key they do not know, so each host lists its own exactly.
func jsonReply(members ...string) Reply { return Reply{Stdout: jsonObject(members...) + "\n"} }

func jsonObject(members ...string) string {
	var pairs []string
	for i := 0; i < len(members); i += 2 {
		pairs = append(pairs, `"`+members[i]+`":`+members[i+1])
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

func quote[T ~string](text T) string {
	return string(gjson.AppendJSONString(nil, string(text)))
}
