package inline

import (
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/call"
)

type valueKind uint8

const (
	unknownValue valueKind = iota
	textValue
	numberValue
	boolValue
	pathValue     // a pathlib.Path, whose methods act on files
	listValue     // a list whose length and order are known
	seriesValue   // any number of values, each like its one item, such as the result of a glob
	recordValue   // a dict or an object; its items have keys
	symbolValue   // a name from outside the code, in full, such as os.path.join
	databaseValue // a connection or a cursor; its text is the name or the URL of the database
	functionValue // a function that the code defines
)

// A value is what is known of an expression. The zero value is unknown, and a text may be partly call.Unknown.
type value struct {
	kind  valueKind
	text  string
	key   string // the name that the value has as a keyword argument or in a record
	items []value
	fn    *function
}

func textOf(text string) value  { return value{kind: textValue, text: text} }
func pathOf(text string) value  { return value{kind: pathValue, text: text} }
func seriesOf(item value) value { return value{kind: seriesValue, items: []value{item}} }
func boolOf(b bool) value       { return value{kind: boolValue, text: strconv.FormatBool(b)} }

func symbolOf(name string) value {
	const longest = 100 // No library has so long a name, and a.a.a.a must not grow without end.
	if len(name) > longest {
		return value{}
	}
	return value{kind: symbolValue, text: name}
}

func listOf(texts ...string) value {
	list := value{kind: listValue}
	for _, text := range texts {
		list.items = append(list.items, textOf(text))
	}
	return list
}

func (v value) isText() bool  { return v.kind == textValue || v.kind == pathValue }
func (v value) isList() bool  { return v.kind == listValue || v.kind == seriesValue }
func (v value) isTrue() bool  { return v.kind == boolValue && v.text == "true" }
func (v value) isFalse() bool { return v.kind == boolValue && v.text == "false" }

// String returns the text of a string, a path or a number, and call.Unknown for any other value.
func (v value) String() string {
	if (v.isText() || v.kind == numberValue) && len(v.text) <= maxValue {
		return v.text
	}
	return call.Unknown
}

// same reports whether two values are surely equal. Lists are compared by identity, which takes constant time.
func (v value) same(w value) bool {
	sameItems := len(v.items) == len(w.items) && (len(v.items) == 0 || &v.items[0] == &w.items[0])
	return v.kind == w.kind && v.text == w.text && v.fn == w.fn && sameItems
}

// item returns the item at index i of a list. Every item of a series is the same.
func (v value) item(i int) value {
	switch {
	case v.kind == seriesValue:
		return v.items[0]
	case v.kind == listValue && 0 <= i && i < len(v.items):
		return v.items[i]
	}
	return value{}
}

// arguments are the arguments of a call. A method's receiver is the first.
type arguments []value

// at returns the argument in position i, or else the keyword argument with one of the keys.
func (a arguments) at(i int, keys ...string) value {
	if i < len(a) && a[i].key == "" {
		return a[i]
	}
	return a.option(keys...)
}

// option is lookup for a caller that treats a missing option as an unknown one.
func (a arguments) option(keys ...string) value {
	v, _ := a.lookup(keys...)
	return v
}

// lookup finds a keyword argument, or a field of an argument that is a record, as JavaScript's options are.
func (a arguments) lookup(keys ...string) (value, bool) {
	const most = 64 // Options are few, and a large table must not be searched at every use.
	for _, v := range a[:min(len(a), most)] {
		fields := []value{v}
		if v.kind == recordValue && v.key == "" {
			fields = v.items[:min(len(v.items), most)]
		}
		for _, field := range fields {
			if slices.Contains(keys, field.key) {
				field.key = ""
				return field, true
			}
		}
	}
	return value{}, false
}

func (a arguments) from(i int) arguments { return a[min(i, len(a)):] }

// itemSize is about what one item of a list takes in memory, in bytes.
const itemSize = 64

// join is strings.Join within the limits: a result that would be too long is unknown.
func (s *scanner) join(separator string, texts ...string) string {
	size := 0
	for _, text := range texts {
		size += len(text) + len(separator)
	}
	if size > maxValue || !s.spend(size) {
		return call.Unknown
	}
	return strings.Join(texts, separator)
}

// spread returns the items of a list, or else v alone.
func (s *scanner) spread(v value) []value {
	if v.isList() && s.spend(len(v.items)*itemSize) {
		return v.items
	}
	return []value{v}
}

// texts flattens the arguments that are neither options nor callbacks.
func (s *scanner) texts(args ...value) (texts []string) {
	for _, arg := range args {
		if arg.key != "" || arg.kind == recordValue || arg.kind == functionValue {
			continue
		}
		for _, item := range s.spread(arg) {
			texts = append(texts, item.String())
		}
	}
	return texts
}
