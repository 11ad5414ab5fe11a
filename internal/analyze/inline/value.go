package inline

import (
	"slices"
	"strings"

	"loopguard/internal/call"
)

type valueKind uint8

const (
	unknownValue valueKind = iota
	textValue
	numberValue
	boolValue
	pathValue     // a pathlib.Path or a Pathname, whose methods act on files
	listValue     // its items are all known, in order
	seriesValue   // any number of values, each like its one item
	recordValue   // its items have keys
	symbolValue   // a name from outside the code, in full, such as os.path.join
	databaseValue // a connection or a cursor; its text is the name or the URL of the database
	functionValue // a function of the code's own
)

// A value is what is known of an expression. The zero value is nothing.
type value struct {
	kind  valueKind
	text  string
	key   string // the name that it has as a keyword argument or in a record
	items []value
	fn    *function
}

func textOf(text string) value  { return value{kind: textValue, text: text} }
func pathOf(text string) value  { return value{kind: pathValue, text: text} }
func seriesOf(item value) value { return value{kind: seriesValue, items: []value{item}} }

func boolOf(b bool) value {
	if b {
		return value{kind: boolValue, text: "true"}
	}
	return value{kind: boolValue, text: "false"}
}

func symbolOf(name string) value {
	const longest = 100 // more than any name in the tables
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

func (v value) isText() bool { return v.kind == textValue || v.kind == pathValue }
func (v value) isList() bool { return v.kind == listValue || v.kind == seriesValue }
func (v value) isTrue() bool { return v.kind == boolValue && v.text == "true" }

func (v value) String() string {
	if (v.isText() || v.kind == numberValue) && len(v.text) <= maxValue {
		return v.text
	}
	return call.Unknown
}

func (v value) same(w value) bool {
	return v.kind == w.kind && v.text == w.text && v.fn == w.fn && len(v.items) == len(w.items) &&
		(len(v.items) == 0 || &v.items[0] == &w.items[0])
}

// item counts from the end when i is negative.
func (v value) item(i int) value {
	if i < 0 {
		i += len(v.items)
	}
	switch {
	case v.kind == seriesValue:
		return v.items[0]
	case v.kind == listValue && 0 <= i && i < len(v.items):
		return v.items[i]
	}
	return value{}
}

// arguments are those of a call. A method's receiver is the first.
type arguments []value

// at is the argument in position i, or else the one with one of the keys.
func (a arguments) at(i int, keys ...string) value {
	if i < len(a) && a[i].key == "" {
		return a[i]
	}
	return a.option(keys...)
}

// option is a keyword argument, or a field of an argument that is a record.
func (a arguments) option(keys ...string) value {
	const most = 32 // options are few, and a large table must not be searched at every use
	for _, v := range a[:min(len(a), most)] {
		fields := []value{v}
		if v.kind == recordValue && v.key == "" {
			fields = v.items[:min(len(v.items), most)]
		}
		for _, field := range fields {
			if slices.Contains(keys, field.key) {
				field.key = ""
				return field
			}
		}
	}
	return value{}
}

func (a arguments) from(i int) arguments { return a[min(i, len(a)):] }

// itemSize is about what one item of a list takes in memory.
const itemSize = 64

// spend reports whether n more bytes may be built or searched.
func (s *scanner) spend(n int) bool {
	s.bytes += n
	return s.bytes <= maxBytes
}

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

// spread is the items of a list, or else v alone.
func (s *scanner) spread(v value) []value {
	switch {
	case !v.isList():
		return []value{v}
	case !s.spend(len(v.items) * itemSize):
		return []value{{}}
	}
	return v.items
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

func (s *scanner) add(a, b value) value {
	switch {
	case a.kind == listValue:
		return value{kind: listValue, items: slices.Concat(s.spread(a), s.spread(b))}
	case a.kind == pathValue && s.lang == Ruby:
		return joinAsPath(s, arguments{a, b})
	case a.isText() || b.isText():
		return textOf(s.join("", a.String(), b.String()))
	}
	return value{}
}
