package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"loopguard/internal/store"
)

const maxFile = 1 << 20

// Problem is something in a config file that was skipped.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Fatal   bool   `json:"fatal"` // the whole file was skipped
}

func (p Problem) String() string {
	if p.Line > 0 {
		return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
	}
	return p.File + ": " + p.Message
}

// addFile lays one file over c. Single values replace earlier ones; lists add to them.
func (c *Config) addFile(path string, inWorkspace bool) []Problem {
	data, err := store.ReadFile(path, maxFile)
	if store.Missing(err) {
		return nil
	}
	if err != nil {
		return []Problem{{File: path, Message: err.Error() + "; the file is not used", Fatal: true}}
	}
	l := layer{before: *c, Config: c.withoutLists(), path: path, text: store.Text(data), inWorkspace: inWorkspace}
	if l.decode() {
		l.check()
		*c = l.withListsOf(l.before)
	}
	return l.problems
}

// layer is one file on its way into the settings.
type layer struct {
	Config
	before      Config
	path, text  string
	inWorkspace bool
	problems    []Problem
}

func (l *layer) decode() bool {
	decoder := toml.NewDecoder(strings.NewReader(l.text)).DisallowUnknownFields()
	var err error
	if l.inWorkspace {
		err = decoder.Decode(l.workspacePart())
	} else {
		err = decoder.Decode(&l.Config)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range unknown.Errors {
			l.unknownKey(&e)
		}
		return true
	}
	if err != nil {
		problem := Problem{File: l.path, Fatal: true, Message: explain(err) + "; the file is not used"}
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			problem.Line, _ = at.Position()
		}
		l.problems = append(l.problems, problem)
	}
	return err == nil
}

func (l *layer) unknownKey(e *toml.DecodeError) {
	line, _ := e.Position()
	key := strings.Join(e.Key(), ".")
	message := fmt.Sprintf("unknown key %s is skipped", key)
	if table, _, _ := strings.Cut(key, "."); l.inWorkspace && slices.Contains(userOnly, table) {
		message = fmt.Sprintf("%s is not allowed in a workspace's file and is skipped; move it to %s", key, UserFile())
	}
	l.problems = append(l.problems, Problem{File: l.path, Line: line, Message: message})
}

// explain takes the names of Go types out of the decoder's message.
func explain(err error) string {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	if got, want, ok := strings.Cut(message, " into struct field "); ok {
		_, want, _ = strings.Cut(want, " of type ")
		return strings.Replace(got, "cannot decode TOML", "found a value of type", 1) + " where " + typeName(want) + " is needed"
	}
	return message
}

func typeName(goType string) string {
	switch {
	case goType == "int" || goType == "float64":
		return "a number"
	case goType == "[]string":
		return `a list such as ["a", "b"]`
	case strings.HasPrefix(goType, "[]"):
		return "a [[table]]"
	}
	return "a quoted string"
}

// reject reports a value that cannot be used, at the first line that mentions near.
func (l *layer) reject(near, message string) {
	line := 0
	if at := strings.Index(l.text, near); at >= 0 {
		line = 1 + strings.Count(l.text[:at], "\n")
	}
	l.problems = append(l.problems, Problem{File: l.path, Line: line, Message: message + "; it is skipped"})
}
