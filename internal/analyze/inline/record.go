package inline

import "loopguard/internal/call"

// record reads a dict, a hash or an object.
func (s *scanner) record(tokens []token) value {
	record := value{kind: recordValue}
	for _, field := range commaParts(tokens) {
		for _, v := range s.items(field) {
			switch first := field[0]; {
			case s.lang == Node && len(field) == 1:
				v.key = first.text // {cwd} is short for {cwd: cwd}
			case v.key == "", first.kind == groupToken, s.lang == Python && first.kind == nameToken:
				v.key = call.Unknown
			}
			record.items = append(record.items, v)
		}
	}
	return record
}

// entries lists a record's keys and values in pairs.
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
