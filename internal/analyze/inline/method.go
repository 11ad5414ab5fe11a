package inline

import (
	"strconv"
	"strings"
)

var textMethods = library{
	{"join", joinWith},
	{"split", splitText},
	{"format", format},
	{"toString to_s to_i encode freeze", identity},
	{"strip trim chomp", trim},
}

var listMethods = library{
	{"forEach each map each_with_index flatMap", mapList},
	{"filter select reject", filterList},
	{"sort to_a uniq freeze", identity},
	{"slice drop", sliceList},
	{"first", func(_ *scanner, a arguments) value { return a[0].item(0) }},
	{"join", joinList},
}

func joinList(s *scanner, a arguments) value {
	if a[0].kind != listValue || !a.at(1).isText() {
		return value{}
	}
	return textOf(s.join(a[1].text, s.texts(a[0])...))
}

func mapList(s *scanner, a arguments) value {
	var items []value
	s.each(a[0], func(item value) { items = append(items, s.call(a.at(1), arguments{item})) })
	return collect(items, a[0].kind == listValue)
}

func filterList(s *scanner, a arguments) value { return collect(s.spread(a[0]), false) }

func sliceList(_ *scanner, a arguments) value {
	start, err := strconv.Atoi(a.at(1).text)
	if list := a[0]; err == nil && len(a) == 2 && list.kind == listValue && start >= 0 {
		return value{kind: listValue, items: arguments(list.items).from(start)}
	}
	return value{}
}

func trim(s *scanner, a arguments) value {
	if len(a) > 1 || !s.spend(len(a[0].text)) {
		return value{}
	}
	return textOf(strings.TrimSpace(a[0].text))
}

func splitText(s *scanner, a arguments) value {
	text := a.at(0).String()
	switch {
	case !s.spend(len(text) * itemSize):
	case len(a) == 1:
		return listOf(strings.Fields(text)...)
	case len(a) == 2 && a[1].isText():
		return listOf(strings.Split(text, a[1].text)...)
	}
	return value{}
}

// printf fills in %s and %d. Any other verb makes the rest unknown.
func printf(s *scanner, a arguments) value {
	return s.fill(a, "%", func(rest string, n int) (value, string) {
		if strings.HasPrefix(rest, "s") || strings.HasPrefix(rest, "d") {
			return a.at(n), rest[1:]
		}
		return value{}, ""
	})
}

// format is Python's str.format.
func format(s *scanner, a arguments) value {
	if strings.Contains(s.text(a), "{{") {
		return value{}
	}
	return s.fill(a, "{", func(rest string, n int) (value, string) {
		field, rest, _ := strings.Cut(rest, "}")
		if i, err := strconv.ParseUint(field, 10, 8); err == nil {
			return a.at(int(i) + 1), rest
		} else if field != "" {
			return a.option(field), rest
		}
		return a.at(n), rest
	})
}

// fill replaces each field of the first argument.
// Given the text after the nth mark, field returns its value and what follows it.
func (s *scanner) fill(a arguments, mark string, field func(rest string, n int) (value, string)) value {
	rest := a.at(0).String()
	if !s.spend(len(rest) * itemSize) {
		return value{}
	}
	var texts []string
	for n := 1; ; n++ {
		before, after, found := strings.Cut(rest, mark)
		if !found {
			return textOf(s.join("", append(texts, rest)...))
		}
		var v value
		v, rest = field(after, n)
		texts = append(texts, before, v.String())
	}
}

// joinWith takes the separator first.
func joinWith(s *scanner, a arguments) value {
	if a.at(1).kind == seriesValue {
		return value{}
	}
	return textOf(s.join(a.at(0).String(), s.texts(a.from(1)...)...))
}
