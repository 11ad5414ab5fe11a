package inline

// Python's and Ruby's blocks are rewritten here as `keyword (header) {body}`,
// so that one reader serves all five languages.

func appendBlock(list []token, keyword token, header, body []token) []token {
	list = append(list, keyword)
	switch {
	case keyword.is("def", "class", "module"):
		list = append(list, header...)
	case len(header) > 0:
		list = append(list, group("(", header))
	}
	return append(list, group("{", body))
}

// indentedBlocks reads the lines that start to the right of column.
func (l *lexer) indentedBlocks(c *cursor, column int32, depth int) (list []token) {
	if depth > maxDepth {
		l.err, *c = errTooDeep, nil
	}
	for len(*c) > 0 {
		if c.peek().is(";") {
			list = append(list, c.next())
			continue
		}
		start := c.peek().column
		if start > 0 && start <= column {
			break
		}
		end := 1
		for end < len(*c) && c.at(end).column == 0 {
			end++
		}
		line := cursor(c.take(end))
		line.accept("async")
		compound := line.peek().is("if", "elif", "else", "for", "while", "try", "except", "finally",
			"with", "def", "class", "case")
		if !compound || find(line, ":") == len(line) {
			list = append(list, line...)
			continue
		}
		header, body := cut(line[1:], ":")
		if len(body) == 1 {
			body = l.indentedBlocks(c, start, depth+1)
		}
		list = appendBlock(list, line[0], header, body)
	}
	return list
}

// endBlocks reads up to the `end` or the next clause of the enclosing block.
func (l *lexer) endBlocks(c *cursor, depth int) (list []token) {
	if depth+l.depth > maxDepth {
		l.err, *c = errTooDeep, nil
	}
	for last := (token{}); len(*c) > 0; last = list[len(list)-1] {
		t, starts := c.peek(), last.kind == endToken || last.is(";", "=")
		switch {
		case last.is("."), c.at(1).is(":"):
			list = append(list, c.next())
		case depth > 0 && (t.is("end", "else", "elsif", "when", "ensure") || starts && t.is("rescue")):
			return list
		case t.is("do", "def", "class", "module", "begin", "case"),
			starts && t.is("if", "unless", "while", "until", "for"):
			list = l.appendClauses(list, c, depth)
		default:
			list = append(list, c.next())
		}
	}
	return list
}

func (l *lexer) appendClauses(list []token, c *cursor, depth int) []token {
	for len(*c) > 0 && !c.accept("end") {
		keyword := c.next()
		if keyword.is("do") {
			list = append(list, group("{", l.endBlocks(c, depth+1)))
			continue
		}
		var header []token
		if !keyword.is("else", "begin", "ensure") {
			header = c.until(";", "then", "do", "end")
			c.accept("then", "do")
		}
		list = appendBlock(list, keyword, header, l.endBlocks(c, depth+1))
	}
	return list
}
