package program

// RunSQL follows statements that a tool sends to a database.
func (p Process) RunSQL(text string) { (&cmd{Process: p}).sql(text, "") }
