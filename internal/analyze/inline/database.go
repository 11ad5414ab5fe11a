package inline

import (
	"strings"

	"loopguard/internal/call"
)

// databaseMethods are the methods of a connection or a cursor. SQL counts only when it is handed to one of these.
var databaseMethods = library{
	{"cursor connect begin", identity},
	{"execute executescript execute_batch exec_driver_sql exec query run prepare $executeRawUnsafe", query},
}

// projectDatabase returns a connection to the database that the project's own settings name.
func projectDatabase(*scanner, arguments) value { return value{kind: databaseValue} }

// opensDatabaseFile opens SQLite or DuckDB. With no name, the database is in memory.
func opensDatabaseFile(_ *scanner, a arguments) value {
	if len(a) == 0 {
		return value{kind: databaseValue, text: "file:"}
	}
	return connection("file:", a.at(0, "database"))
}

// connectsToServer takes the database from a keyword, or from the URL in the first argument.
func connectsToServer(_ *scanner, a arguments) value {
	if name, ok := a.lookup("dbname", "database", "db", "connectionString", "dsn"); ok {
		return connection("", name)
	}
	if len(a) > 0 && a[0].key == "" {
		return connection("", a[0])
	}
	// With no name, the driver reads the environment, so the database is taken to be a real one.
	return connection("", textOf(call.Unknown))
}

// connection returns a connection to the named database. A name that the code computes in a way that the scanner does
// not follow may be that of a test database, so its connection is unknown, and its SQL does not count.
func connection(scheme string, name value) value {
	endsUnknown := len(name.text) > len(call.Unknown) && strings.HasSuffix(name.text, call.Unknown)
	if name.kind == unknownValue || endsUnknown {
		return value{}
	}
	return value{kind: databaseValue, text: scheme + name.String()}
}

// query emits the SQL of a method call. The connection is the first argument, and the SQL is the second.
func query(s *scanner, a arguments) value {
	if sql := a.at(1); sql.isText() {
		s.emit(Op{Kind: Query, Path: a[0].text, Text: sql.text})
	}
	return value{}
}

func queriesProjectDatabase(s *scanner, a arguments) value {
	return query(s, arguments{projectDatabase(s, nil), a.at(0)})
}
