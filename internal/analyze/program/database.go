package program

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
)

// database is what is known of the one that a command works on. The zero value is some database that matters.
type database struct {
	name       string
	file       string // the guard knows whether a file is temporary
	disposable bool
}

// databaseAt reads a database's name, its URL, or a text such as "host=a dbname=b".
func (c *cmd) databaseAt(connection string) database {
	name, _, _ := strings.Cut(connection, "?")
	scheme, rest, _ := strings.Cut(name, ":")
	switch {
	case name == ":memory:":
		return c.databaseIn(name)
	case scheme == "file":
		return c.databaseIn(strings.TrimPrefix(rest, "//"))
	case strings.HasPrefix(scheme, "sqlite") && rest != "":
		return c.databaseIn(strings.TrimPrefix(strings.TrimPrefix(rest, "//"), "/"))
	case strings.Contains(name, "://"):
		_, address, _ := strings.Cut(name, "://")
		address, name, _ = strings.Cut(address, "/")
		if !containsAny(address, "localhost 127.0.0.1") && address != "" { // createdb made none on that server
			return database{name: connection, disposable: c.isForTests(name)}
		}
	case strings.Contains(name, "="):
		_, name, _ = strings.Cut(name, "dbname=")
		name, _, _ = strings.Cut(name, " ")
	}
	return database{name: name, disposable: c.isDisposable(aDatabase, name)}
}

// databaseOf is for code, which finds the project's database when it names no other.
func (c *cmd) databaseOf(connection string) database {
	if connection == "" {
		return c.projectDatabase()
	}
	return c.databaseAt(connection)
}

// databaseIn is for SQLite and its like.
func (c *cmd) databaseIn(file string) database {
	isInMemory := file == "" || strings.Contains(file, ":memory:")
	return database{name: file, file: c.Path(file), disposable: isInMemory || c.isForTests(path.Base(file))}
}

// projectDatabase is the one that a framework's command finds in its settings.
func (c *cmd) projectDatabase() database {
	connection := c.Value("--url --db-url --database-url -database")
	for name := range strings.FieldsSeq("DATABASE_URL GOOSE_DBSTRING DB_DATABASE DB_NAME") {
		if connection == "" {
			connection = c.setting(name, "")
		}
	}
	db := c.databaseAt(connection)
	db.disposable = db.disposable || c.hasTestSettings()
	return db
}

func (c *cmd) hasTestSettings() bool {
	settings := c.all("-e --env --environment --settings --config")
	for name := range strings.FieldsSeq("RAILS_ENV MIX_ENV APP_ENV NODE_ENV DJANGO_SETTINGS_MODULE") {
		settings = append(settings, c.variable(name))
	}
	// A wrapper may load them, as in "dotenv -e .env.test -- prisma migrate reset".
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

// loses records the loss of a database's data, if anyone would miss it.
func (c *cmd) loses(db database, key call.Key) {
	if !db.disposable {
		c.endanger(call.Danger{Key: key, Place: db.file})
	}
}
