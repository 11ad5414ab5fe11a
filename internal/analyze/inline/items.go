package inline

import "loopguard/internal/call"

// evaluate reads all of tokens. Their value is known only if they are one expression or one tuple.
func (s *scanner) evaluate(tokens []token) value {
	items := s.items(tokens)
	switch {
	case len(items) == 0:
		return value{}
	case len(items) == 1 && !tokens[len(tokens)-1].is(","):
		return items[0]
	}
	return value{kind: listValue, items: items}
}

// items reads what stands between the commas of a call, a list or a record.
func (s *scanner) items(tokens []token) (items []value) {
	s.steps += len(tokens)
	if s.isComprehension(tokens) {
		s.comprehension(tokens)
		return []value{{}}
	}
	for c := cursor(tokens); len(c) > 0 && s.err == nil; c.accept(",") {
		items = s.appendItem(items, &c)
		// An item that goes on in a way that the scanner does not know is unknown, but its calls still count.
		if rest := c.until(","); len(rest) > 0 && len(items) > 0 {
			s.run(rest)
			last := &items[len(items)-1]
			*last = value{key: last.key}
		}
	}
	return items
}

// appendItem reads one item with its key, if it has one. A list that is spread, as in *args, gives all its items.
func (s *scanner) appendItem(items []value, c *cursor) []value {
	if c.accept("*", "...") {
		return append(items, s.spread(s.expression(c))...)
	}
	key := ""
	if s.followsKey(c.at(1)) {
		key = c.take(2)[0].text
	}
	v := s.expression(c)
	v.key = key
	return append(items, v)
}

// followsKey reports whether t stands between a key and its value, as in cwd="a" or {cwd: "a"}.
func (s *scanner) followsKey(t token) bool {
	return t.is(":") || t.is("=") && s.lang == Python || t.is("=>") && s.lang == Ruby
}

// bareItems reads items that no bracket encloses.
func (s *scanner) bareItems(c *cursor) []value {
	items := s.appendItem(nil, c)
	for s.err == nil && c.accept(",") {
		items = s.appendItem(items, c)
	}
	return items
}

func (s *scanner) isComprehension(tokens []token) bool {
	return s.lang == Python && find(tokens, "for") < len(tokens)
}

// comprehension reads Python's `element for name in list if test` for its calls, because that is how a one-line
// program loops. The list that it builds is unknown, and one with a second `for` is skipped.
func (s *scanner) comprehension(tokens []token) {
	element, clause := cut(tokens, "for")
	if s.isComprehension(clause) {
		return
	}
	target, source := cut(clause, "in")
	source, _ = cut(source, "if")
	list := s.evaluate(source)
	s.inScope(s.scope, func() {
		s.each(list, func(item value) {
			s.bind(target, item, s.declare)
			s.evaluate(element)
		})
	})
}

// record reads a dict, a hash or an object.
func (s *scanner) record(tokens []token) value {
	if s.isComprehension(tokens) {
		return value{}
	}
	record := value{kind: recordValue}
	for _, field := range commaParts(tokens) {
		for _, v := range s.items(field) {
			switch first := field[0]; {
			case s.lang == Node && len(field) == 1:
				v.key = first.text // {cwd} is short for {cwd: cwd}.
			case v.key == "", first.kind == groupToken, s.lang == Python && first.kind == nameToken:
				v.key = call.Unknown // The key is computed.
			}
			record.items = append(record.items, v)
		}
	}
	return record
}

// entries lists a record's keys and values in pairs. Agents loop over such pairs to write several files at once.
func entries(s *scanner, a arguments) value {
	record := a.at(0)
	if record.kind != recordValue || !s.spend(3*itemSize*len(record.items)) {
		return value{}
	}
	list := value{kind: listValue}
	for _, v := range record.items {
		key := textOf(v.key)
		v.key = ""
		list.items = append(list.items, value{kind: listValue, items: []value{key, v}})
	}
	return list
}
