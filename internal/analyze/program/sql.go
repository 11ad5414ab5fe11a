package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// sql judges statements for a database of which nothing is known but, perhaps, its file.
func (c *cmd) sql(text, place string) { c.sqlOn(database{file: place}, text) }

// sqlOn judges statements by their first words.
// A file of them is not read: migrations and dumps drop tables as a matter of course.
func (c *cmd) sqlOn(db database, text string) {
	if strings.Contains(text, `\connect `) || strings.Contains(text, `\c `) {
		db = database{} // psql moves to another
	}
	var keys []call.Key
	committed := 0
	for statement := range strings.SplitSeq(strings.ToUpper(withoutLiterals(text, "--")), ";") {
		words := strings.Fields(statement)
		key := sqlDanger(words)
		switch {
		case list.First(words) == "CREATE":
			c.sqlCreates(db, words)
		case list.First(words) == "USE":
			db = c.databaseAt(unquoted(list.At(words, 1)))
		case list.Has("BEGIN START COMMIT", list.First(words)):
			committed = len(keys)
		case slices.Equal(words, []string{"ROLLBACK"}):
			keys = keys[:committed]
		case key != "" && !slices.Contains(keys, key) && !c.sqlSpares(db, words):
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		c.endanger(call.Danger{Key: key, Place: db.file})
	}
}

// sqlCreates leaves out IF NOT EXISTS, after which the thing may be an old one.
func (c *cmd) sqlCreates(db database, words []string) {
	k, names := sqlObjects(words)
	isTemporary := list.Has("TEMP TEMPORARY", list.At(words, 1))
	mayBeOld := list.At(words, 2) == "IF" && !isTemporary
	if !mayBeOld && (isTemporary || list.Has("TABLE SCHEMA DATABASE", list.At(words, 1))) {
		c.made(k, db.qualify(k, names[0]))
	}
}

// sqlSpares reports whether all that a statement destroys is disposable.
func (c *cmd) sqlSpares(db database, words []string) bool {
	k, names := sqlObjects(words)
	matters := func(name string) bool {
		if k == aDatabase {
			return !c.isDisposable(k, name)
		}
		holder, _, isQualified := strings.Cut(name, ".")
		isHeld := (isQualified || k == aSchema) && (c.isDisposable(aDatabase, holder) || c.madeIn(db, aSchema, holder))
		return !db.disposable && !isHeld && !c.madeIn(db, k, name)
	}
	return !slices.ContainsFunc(names, matters)
}

func (c *cmd) madeIn(db database, k kind, name string) bool {
	return c.things[c.thing(k, db.qualify(k, name))]
}

// qualify keeps the tables and schemas of two databases apart.
func (db database) qualify(k kind, name string) string {
	if k == aDatabase {
		return name
	}
	return name + " in " + db.name
}

// sqlObjects lists what a statement is about: its first name, and those that follow it after commas.
func sqlObjects(words []string) (kind, []string) {
	k, rest := aTable, list.From(words, 1)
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

func sqlDanger(words []string) call.Key {
	condition := "TRUE"
	if i := slices.Index(words, "WHERE"); i >= 0 {
		condition = strings.Join(words[i+1:], "")
	}
	everyRow := list.Has("TRUE 1 1=1", condition) && !slices.Contains(words, "LIMIT") &&
		call.Known(strings.Join(list.From(words, 3), ""))
	verb, object := list.First(words), list.At(words, 1)
	switch {
	case verb == "DROP" && list.Has("TABLE DATABASE SCHEMA KEYSPACE OWNED", object),
		verb == "ALTER" && object == "TABLE" && strings.Contains(strings.Join(words, " "), " DROP COLUMN "):
		return call.SQLDrop
	case verb == "TRUNCATE" && object != "", verb == "DELETE" && object == "FROM" && everyRow:
		return call.SQLDeleteAll
	case verb == "UPDATE" && everyRow && slices.Contains(words, "SET") && !slices.Contains(words, "JOIN"):
		return call.SQLUpdateAll
	}
	return ""
}

// withoutLiterals blanks out strings, comments and the clients' own backslash commands. A quoted name stays.
func withoutLiterals(text, comment string) string {
	var b strings.Builder
	for text != "" {
		var end string
		open, stand := 1, " "
		switch {
		case quotedName(text) != "":
			end, stand = text[:1], quotedName(text)
		case text[0] == '\'' || text[0] == '"' || text[0] == '`':
			end, stand = text[:1], " x "
		case strings.HasPrefix(text, "$$"):
			open, end, stand = 2, "$$", " x "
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
		b.WriteString(stand)
	}
	return b.String()
}

// quotedName is the plain name in quotes that text starts with, or "".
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
