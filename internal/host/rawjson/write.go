package rawjson

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// ObjectOf returns an object from alternating keys and encoded values. The keys must need no escaping.
func ObjectOf(members ...string) string {
	var pairs []string
	for i := 0; i < len(members); i += 2 {
		pairs = append(pairs, `"`+members[i]+`":`+members[i+1])
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

// Quote returns text as a JSON string.
func Quote[T ~string](text T) string {
	return string(gjson.AppendJSONString(nil, string(text)))
}

// ListOf returns texts as a JSON list of strings.
func ListOf(texts []string) string {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, Quote(text))
	}
	return "[" + strings.Join(quoted, ",") + "]"
}

// Merge returns theirs with ours laid over it. Objects are merged and lists are joined. The order is kept, since some
// hosts go by the last rule that matches.
func Merge(theirs, ours gjson.Result) string {
	switch {
	case !ours.Exists():
		return theirs.Raw
	case theirs.IsArray() && ours.IsArray():
		var list []string
		for _, item := range append(theirs.Array(), ours.Array()...) {
			list = append(list, item.Raw)
		}
		return "[" + strings.Join(list, ",") + "]"
	case !theirs.IsObject() || !ours.IsObject():
		return ours.Raw
	}
	var pairs []string
	old, added := Fields(theirs), Fields(ours)
	for _, m := range old {
		pairs = append(pairs, Quote(m.Key)+":"+Merge(m.Value, added.Get(m.Key)))
	}
	for _, m := range added {
		if !slices.ContainsFunc(old, func(other Member) bool { return other.Key == m.Key }) {
			pairs = append(pairs, Quote(m.Key)+":"+m.Value.Raw)
		}
	}
	return "{" + strings.Join(pairs, ",") + "}"
}
