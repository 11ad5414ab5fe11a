package program

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
)

// database holds what is known of the database that a command works on. The zero value is an unknown database whose
// data matters.
type database struct {
	name       string
	file       string // its file, if it has one; the guard decides whether that is temporary
	disposable bool   // no one would miss its data
	live       bool   // its server is named as being in production
	// ignoresErrors means that the client goes on to the next statement after one has failed.
	ignoresErrors bool
}

// databaseAt returns the database that a connection string names: a plain name, a URL, or a text such as "host=a
// dbname=b". The string may be partly unknown, even in its port, which net/url would refuse.
func (c *cmd) databaseAt(connection string) database {
	name, _, _ := strings.Cut(connection, "?")
	scheme, rest, _ := strings.Cut(name, ":")
	switch {
	case name == ":memory:":
		return c.databaseInFile(name)
	case scheme == "file":
		return c.databaseInFile(strings.TrimPrefix(rest, "//"))
	// In SQLAlchemy's URLs, sqlite:///a.db is relative and sqlite:////a.db is absolute.
	case strings.HasPrefix(scheme, "sqlite") && rest != "":
		return c.databaseInFile(strings.TrimPrefix(strings.TrimPrefix(rest, "//"), "/"))
	case strings.Contains(name, "://"):
		_, address, _ := strings.Cut(name, "://")
		address, name, _ = strings.Cut(address, "/")
		// A database that this call created locally says nothing about one of that name on another server.
		if !containsAny(address, "localhost 127.0.0.1") && address != "" {
			live := c.namesLiveServer(address[strings.LastIndexByte(address, '@')+1:])
			return database{name: connection, disposable: !live && c.isForTests(name), live: live}
		}
	case strings.Contains(name, "=") && c.namesLiveServer(connectionField(name, "host")):
		return database{name: connection, live: true}
	case strings.Contains(name, "="):
		name = connectionField(name, "dbname")
	case strings.Contains(name, "/"): // mongosh takes host/database
		if host, _, _ := strings.Cut(name, "/"); c.namesLiveServer(host) {
			return database{name: connection, live: true}
		}
	}
	return database{name: name, disposable: c.isDisposable(kindDatabase, name), live: c.originOf(name).live}
}

// connectionField returns one value of a text such as "host=a dbname=b".
func connectionField(connection, key string) string {
	_, value, _ := strings.Cut(connection, key+"=")
	value, _, _ = strings.Cut(value, " ")
	return value
}

// databaseForCode returns the database that inline code connects to, which is the project's own if the code names
// none.
func (c *cmd) databaseForCode(connection string) database {
	if connection == "" {
		return c.projectDatabase()
	}
	return c.databaseAt(connection)
}

// databaseInFile returns the database that SQLite or its like keeps in a file. With no file, it is in memory.
func (c *cmd) databaseInFile(file string) database {
	isInMemory := file == "" || strings.Contains(file, ":memory:")
	return database{name: file, file: c.Path(file), disposable: isInMemory || c.isForTests(path.Base(file))}
}

// projectDatabase returns the database that a framework's command would use, as far as its options and environment
// show.
func (c *cmd) projectDatabase() database {
	connection := c.Value("--url --db-url --database-url -database")
	for name := range strings.FieldsSeq("DATABASE_URL GOOSE_DBSTRING DB_DATABASE DB_NAME") {
		if connection == "" {
			connection = c.variableOr(name, "")
		}
	}
	db := c.databaseAt(connection)
	db.disposable = db.disposable || c.hasTestSettings() && !db.live && !c.talksToLiveServer()
	return db
}

// hasTestSettings reports whether an option or a variable selects the project's test environment.
func (c *cmd) hasTestSettings() bool {
	settings := c.All("-e --env --environment --settings --config")
	for name := range strings.FieldsSeq("RAILS_ENV MIX_ENV APP_ENV NODE_ENV DJANGO_SETTINGS_MODULE") {
		settings = append(settings, c.variable(name))
	}
	// A wrapper may load the settings, as in "dotenv -e .env.test -- prisma migrate reset".
	for by := c.By; by != nil && c.Spend(16*len(by.Words)); by = by.By {
		for _, word := range by.Words {
			if _, suffix, found := strings.Cut(word, ".env."); found && !strings.Contains(word, " ") {
				settings = append(settings, suffix)
			}
		}
	}
	isTests := func(setting string) bool { return isTestName(path.Base(setting)) }
	return slices.ContainsFunc(settings, isTests) || slices.Contains(c.operands, "RAILS_ENV=test")
}

// addDataLoss records the loss of a database's data, unless the database is disposable.
func (c *cmd) addDataLoss(db database, key call.Key) {
	if !db.disposable {
		c.addDanger(call.Danger{Key: key, Place: db.file})
	}
}
