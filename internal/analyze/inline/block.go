package inline

// indentedBlocks rewrites Python's blocks as `keyword (header) {body}`, so that the scanner reads them as it reads
// JavaScript's. It takes from c the lines that start to the right of column.
func (l *lexer) indentedBlocks(c *cursor, column int32, depth int) (list []token) {
	if depth > maxDepth {
		l.err, *c = errTooDeep, nil
	}
	for len(*c) > 0 && c.peek().column > column {
		indent := c.peek().column
		line := takeLine(c)
		line.accept("async")
		if !opensBlock(line) {
			list = append(list, line...)
			continue
		}
		header, body := cut(line[1:], ":")
		if len(body) == 1 { // Only the line break follows the colon.
			body = l.indentedBlocks(c, indent, depth+1)
		}
		// A definition keeps its header as it is, because its name and its parameters are read separately.
		if len(header) > 0 && !line.peek().is("def", "class") {
			header = []token{group("(", header)}
		}
		list = append(list, line[0])
		list = append(list, header...)
		list = append(list, group("{", body))
	}
	return list
}

// takeLine takes one line of Python, with the ";" that stands for its line break.
func takeLine(c *cursor) cursor {
	end := 1
	for end < len(*c) && c.at(end).column == 0 {
		end++
	}
	return c.take(end)
}

// opensBlock reports whether a line is a compound statement. A colon inside brackets is in a group, and is not found.
func opensBlock(line cursor) bool {
	hasKeyword := line.peek().is("if", "elif", "else", "for", "while", "try", "except", "finally",
		"with", "def", "class", "case")
	return hasKeyword && find(line, ":") < len(line)
}
