package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"loopguard/internal/sys/store"
)

const (
	maxFile     = 1 << 20
	maxProblems = 100
)

// Problem is something in a config file that was skipped, or that its user must know of.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Fatal   bool   `json:"fatal"` // the whole file was skipped
	// LosesRule means that a rule is not in effect as it was meant.
	LosesRule bool `json:"loses_rule,omitempty"`
	// Overruled means that a workspace's value is valid, but would loosen the settings, and so is skipped.
	Overruled bool `json:"overruled,omitempty"`

	// badKey is the key whose value is wrong, such as ".loop.max_rounds". It is "" for any other kind of problem.
	badKey string
}

// The endings of the messages that say what becomes of a bad value and of a bad file.
const (
	valueSkipped = "; it is skipped"
	fileSkipped  = "; the file is not used, apart from its ask and deny rules"
	copyUsed     = "; the file is not used, apart from its ask and deny rules, and the last one that parsed stands in"
)

// IsBadValueIn reports whether the problem is a bad value for a key such as "loop", or for a key below it.
func (p Problem) IsBadValueIn(key string) bool {
	return strings.HasPrefix(strings.ToLower(p.badKey)+".", "."+key+".")
}

// Fault says where and what the problem is, for a program that stops at it and so skips nothing.
func (p Problem) Fault() string {
	fault := p.String()
	for _, ending := range []string{valueSkipped, fileSkipped, copyUsed} {
		fault = strings.TrimSuffix(fault, ending)
	}
	return fault
}

// WeakensGuards reports whether the problem may leave a call less guarded than the file's author thinks.
func (p Problem) WeakensGuards() bool { return p.Fatal || p.LosesRule }

func (p Problem) String() string {
	if p.Line > 0 {
		return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
	}
	return p.File + ": " + p.Message
}

// file is one config file on its way into the settings.
type file struct {
	path        string
	inWorkspace bool
	isBuiltin   func(agent string) bool

	source   string
	offsets  map[string]int // where each key is in source; filled in when first needed
	problems []Problem
	used     []string // the keys whose values were taken
}

// addTo applies the file's settings to c. Of a file that does not parse, it applies only the rules that hold a call.
func (f *file) addTo(c *Config) []Problem {
	data, err := store.ReadFile(f.path, maxFile)
	if store.Missing(err) {
		return nil
	}
	f.source = store.Text(data)
	top := table{file: f}
	if err == nil {
		top.values, err = parse(f.source)
	}
	if err == nil {
		top.read(c.read)
		return f.problems
	}
	f.salvageRules(c)
	problem := Problem{File: f.path, Fatal: true}
	problem.Message = strings.TrimPrefix(err.Error(), "toml: ") + fileSkipped
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		problem.Line, _ = at.Position()
	}
	f.problems = []Problem{problem}
	return f.problems
}

// parse decodes a file into a map. Decoded straight into Config, one value of the wrong type would fail the whole file.
func parse(source string) (values map[string]any, err error) {
	err = toml.Unmarshal([]byte(source), &values)
	return values, err
}

func (f *file) isUnparsed() bool { return len(f.problems) > 0 && f.problems[0].Fatal }

// report adds a problem at the line of a key such as ".rules.2.action".
func (f *file) report(key string, problem Problem) {
	if len(f.problems) == maxProblems {
		return
	}
	problem.File, problem.Line = f.path, f.lineNear(key)
	f.problems = append(f.problems, problem)
}

// lineNear returns the line of a key or, if that is not found, of the nearest table around it. It is 0 if neither is
// found.
func (f *file) lineNear(key string) int {
	if f.offsets == nil {
		f.offsets = keyOffsets(f.source)
	}
	for key = strings.ToLower(key); key != ""; key = key[:strings.LastIndexByte(key, '.')] {
		if offset, ok := f.offsets[key]; ok {
			return 1 + strings.Count(f.source[:offset], "\n")
		}
	}
	return 0
}

// keyOffsets maps each key, in lower case, to its place in source. The tables of an array are numbered from 1, as in
// ".rules.2.action". The TOML library's decoder does not give positions, so its parser is asked.
func keyOffsets(source string) map[string]int {
	offsets, tablesSeen := map[string]int{}, map[string]int{}
	var parser unstable.Parser
	var header string
	for parser.Reset([]byte(source)); parser.NextExpression(); {
		line := parser.Expression()
		if line.Kind != unstable.KeyValue {
			header = ""
		}
		key := header
		for parts := line.Key(); parts.Next(); {
			key += "." + strings.ToLower(string(parts.Node().Data))
			offsets[key] = int(parts.Node().Raw.Offset)
		}
		switch line.Kind {
		case unstable.Table:
			header = key
		case unstable.ArrayTable:
			tablesSeen[key]++
			header = key + "." + strconv.Itoa(tablesSeen[key])
			offsets[header] = offsets[key]
		}
	}
	return offsets
}
