package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// sql records the dangers of statements that are sent to an unknown database.
func (c *cmd) sql(text string) { c.sqlOn(database{}, text) }

// sqlOn records the dangers of the statements in text, judging each by its first words. Statements that are rolled
// back do not count. A file of statements is not read, since migrations and dumps drop tables as a matter of
// course.
func (c *cmd) sqlOn(db database, text string) {
	c.Live = c.Live || db.live
	if strings.Contains(text, `\connect `) || strings.Contains(text, `\c `) {
		// These commands make psql connect to another database.
		db = database{ignoresErrors: db.ignoresErrors}
	}
	var keys []call.Key
	// The first "settled" keys come from before the open transaction, and so survive a ROLLBACK.
	settled := 0
	for statement := range strings.SplitSeq(strings.ToUpper(withoutLiterals(text, "--")), ";") {
		words := strings.Fields(statement)
		key := sqlDanger(words)
		switch {
		case list.First(words) == "CREATE":
			c.sqlCreates(db, words)
		case list.First(words) == "USE":
			db = c.databaseAt(unquoted(list.At(words, 1)))
		case list.Has("BEGIN START COMMIT", list.First(words)):
			settled = len(keys)
		case slices.Equal(words, []string{"ROLLBACK"}):
			keys = keys[:settled]
		case key != "" && !slices.Contains(keys, key) && !c.sqlIsHarmless(db, words):
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		c.addDanger(call.Danger{Key: key, Place: db.file})
	}
}

// sqlCreates notes the table, schema or database that a CREATE statement makes. After IF NOT EXISTS it may be an
// old one, so that is not noted.
func (c *cmd) sqlCreates(db database, words []string) {
	k, names := sqlObjects(words)
	isTemporary := list.Has("TEMP TEMPORARY", list.At(words, 1))
	mayBeOld := list.At(words, 2) == "IF" && !isTemporary
	mark := c.Creations()
	if !mayBeOld && (isTemporary || list.Has("TABLE SCHEMA DATABASE", list.At(words, 1))) {
		c.noteCreated(k, db.qualify(k, names[0]))
	}
	if db.ignoresErrors && !isTemporary {
		c.DoubtCreations(mark)
	}
}

// sqlIsHarmless reports whether everything that a statement destroys is disposable.
func (c *cmd) sqlIsHarmless(db database, words []string) bool {
	k, names := sqlObjects(words)
	matters := func(name string) bool {
		if k == kindDatabase {
			return !c.isDisposable(k, name)
		}
		// A name such as a.b lies in the database or schema a, and is disposable if a is.
		holder, _, isQualified := strings.Cut(name, ".")
		holderIsDisposable := c.isDisposable(kindDatabase, holder) || c.createdIn(db, kindSchema, holder)
		isHeld := (isQualified || k == kindSchema) && holderIsDisposable
		return !db.disposable && !isHeld && !c.createdIn(db, k, name)
	}
	return !slices.ContainsFunc(names, matters)
}

// createdIn reports whether an earlier statement of this call created the object in db.
func (c *cmd) createdIn(db database, k kind, name string) bool {
	return c.isOwn(c.resource(k, db.qualify(k, name)))
}

// qualify returns the name under which an object is noted, which keeps the tables and schemas of two databases
// apart.
func (db database) qualify(k kind, name string) string {
	if k == kindDatabase {
		return name
	}
	return name + " in " + db.name
}

// sqlObjects returns the kind and the names of the objects that a statement is about. There is always at least one
// name, which may be empty. Only DROP and TRUNCATE take several.
func sqlObjects(words []string) (kind, []string) {
	k, rest := kindTable, list.From(words, 1)
	for list.Has("TEMP TEMPORARY TABLE DATABASE SCHEMA IF NOT EXISTS FROM ONLY", list.First(rest)) {
		if list.Has("DATABASE SCHEMA", rest[0]) {
			k = kind(strings.ToLower(rest[0]))
		}
		rest = rest[1:]
	}
	var names []string
	for item := range strings.SplitSeq(strings.Join(rest, " "), ",") {
		name, _, _ := strings.Cut(list.First(strings.Fields(item)), "(")
		names = append(names, unquoted(name))
		if !list.Has("DROP TRUNCATE", list.First(words)) {
			break
		}
	}
	return k, names
}

func unquoted(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, `"`, ""), "`", "")
}

// sqlDanger returns the danger of a statement, given its words in upper case, or "" if it has none.
func sqlDanger(words []string) call.Key {
	condition := "TRUE"
	if i := slices.Index(words, "WHERE"); i >= 0 {
		condition = strings.Join(words[i+1:], "")
	}
	// An unknown part after the table's name may hold a WHERE clause.
	everyRow := list.Has("TRUE 1 1=1", condition) && !slices.Contains(words, "LIMIT") &&
		call.Known(strings.Join(list.From(words, 3), ""))
	verb, object := list.First(words), list.At(words, 1)
	dropsColumn := verb == "ALTER" && object == "TABLE" && strings.Contains(strings.Join(words, " "), " DROP COLUMN ")
	switch {
	case verb == "DROP" && list.Has("TABLE DATABASE SCHEMA KEYSPACE OWNED", object), dropsColumn:
		return call.SQLDrop
	case verb == "TRUNCATE" && object != "", verb == "DELETE" && object == "FROM" && everyRow:
		return call.SQLDeleteAll
	case verb == "UPDATE" && everyRow && slices.Contains(words, "SET") && !slices.Contains(words, "JOIN"):
		return call.SQLUpdateAll
	}
	return ""
}

// withoutLiterals blanks out strings, comments and the clients' own backslash commands, so that words inside them
// are not taken for code. A plain name in quotes stays. comment is what starts a comment that runs to the end of
// the line. The text may be a whole dump, on which a regexp is many times slower than this loop.
func withoutLiterals(text, comment string) string {
	var b strings.Builder
	for text != "" {
		var end string
		open, replacement := 1, " "
		switch {
		case quotedName(text) != "":
			end, replacement = text[:1], quotedName(text)
		case text[0] == '\'' || text[0] == '"' || text[0] == '`':
			end, replacement = text[:1], " x "
		case strings.HasPrefix(text, "$$"):
			open, end, replacement = 2, "$$", " x "
		case strings.HasPrefix(text, "/*"):
			open, end = 2, "*/"
		case strings.HasPrefix(text, comment) || text[0] == '\\':
			end = "\n"
		default:
			b.WriteByte(text[0])
			text = text[1:]
			continue
		}
		_, text, _ = strings.Cut(text[open:], end)
		b.WriteString(replacement)
	}
	return b.String()
}

// quotedName returns the plain name in double quotes or backquotes that text starts with, quotes included, or "".
func quotedName(text string) string {
	if text[0] != '"' && text[0] != '`' {
		return ""
	}
	name, _, closed := strings.Cut(text[1:], text[:1])
	if !closed || strings.ContainsAny(name, " \t\n;,()") {
		return ""
	}
	return text[:len(name)+2]
}
