package inline

var awkLibrary = library{
	{"system", runShell},
	{"sprintf", printf},
}

// awkPrint reads a print statement, the only place where ">" redirects. In brackets it still compares.
func (s *scanner) awkPrint(c *cursor) {
	c.next()
	s.items(c.until(">", ">>", "|", ";"))
	switch {
	case c.accept(">"):
		s.touch(Replace, s.expression(c))
	case c.accept(">>"):
		s.touch(Append, s.expression(c))
	case c.accept("|"):
		runShell(s, arguments{s.expression(c)})
	}
}
