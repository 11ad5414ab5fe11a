package inline

func awkCall(name string) handler {
	switch name {
	case "system":
		return runShell
	case "sprintf":
		return printf
	}
	return nil
}

// awkPrint reads a print statement, the only place where ">" redirects. In brackets it still compares.
func (s *scanner) awkPrint(c *cursor) {
	c.next()
	s.items(c.until(">", ">>", "|", ";"))
	switch {
	case c.accept(">", ">>"):
		s.touch(Write, s.expression(c))
	case c.accept("|"):
		runShell(s, arguments{s.expression(c)})
	}
}
