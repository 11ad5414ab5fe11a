package inline

// databaseMethods are those of a connection or a cursor. SQL counts only when it is handed to one.
var databaseMethods = library{
	{"cursor connect begin", identity},
	{"execute executescript execute_batch exec_driver_sql exec query run prepare sql unsafe $executeRawUnsafe", query},
}

func projectDatabase(*scanner, arguments) value { return value{kind: databaseValue} }

// opensDatabase is for a database in a file, or with no name in memory.
func opensDatabase(_ *scanner, a arguments) value {
	if len(a) == 0 {
		return value{kind: databaseValue, text: "file:"}
	}
	return value{kind: databaseValue, text: "file:" + a.at(0, "database").String()}
}

func connects(_ *scanner, a arguments) value {
	connection := a.option("dbname", "database", "db", "connectionString", "dsn")
	if !connection.isText() {
		connection = a.at(0)
	}
	return value{kind: databaseValue, text: connection.String()}
}

func query(s *scanner, a arguments) value {
	if sql := a.at(1); sql.isText() {
		s.emit(Op{Kind: Query, Path: a[0].text, Text: sql.text})
	}
	return value{}
}
