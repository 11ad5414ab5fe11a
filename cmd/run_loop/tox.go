package main

import (
	"path"
	"path/filepath"
	"strings"

	"loopguard/internal/sys/lazy"
	"loopguard/internal/workspace"
)

// This file finds the doctests that a project runs through tox, since a bare pytest passes over them.

var (
	toxDefaultSection = lazy.Regexp(`(?ms)^\[testenv\].*?(?:^\[|\z)`)
	// toxCommands matches the setting that holds the commands, with the lines that continue it.
	toxCommands = lazy.Regexp(`(?m)^commands[ \t]*=.*(?:\n(?:[ \t#].*|\r?$))*`)
	pytestLine  = lazy.Regexp(`(?m)^[^#\n]*?\bpy\.?test\b(.*)`)
	// toxArguments matches the place of the user's own arguments. Its group is what stands there without any.
	toxArguments = lazy.Regexp(`\{posargs:?([^{}]*)\}`)
	toxFolder    = lazy.Regexp(`^\{\w+\}/`)
	// These two match nothing that a shell would act on, since what they match joins a command line.
	collectingOption = lazy.Regexp(`^--(?:doctest-[\w-]+|ignore=[\w./-]+)$`)
	plainPath        = lazy.Regexp(`^[\w.][\w./-]*$`)
	// reportingOption matches the options that have no bearing on which tests run.
	reportingOption = lazy.Regexp(`^(?:-[vqs]+|-r\w+|--(?:cov|junit|tb|color|durations|basetemp)[\w-]*=.*)$`)
)

// toxDoctests returns the arguments, each after a space, with which tox has pytest run both tests and doctests in dir.
// It returns "" unless it understands every one, since a part of them could choose fewer tests than none would.
func toxDoctests(dir string) string {
	line := toxPytestArguments(dir)
	if !strings.Contains(line, "--doctest-modules") {
		return ""
	}
	var arguments strings.Builder
	for word := range strings.FieldsSeq(line) {
		switch place := projectPath(dir, word); {
		case reportingOption().MatchString(word):
		case collectingOption().MatchString(word):
			arguments.WriteString(" " + word)
		case place != "":
			arguments.WriteString(" " + place)
		default:
			return ""
		}
	}
	return arguments.String()
}

// toxPytestArguments returns what follows pytest in tox's default environment, or "" unless that runs it just once.
func toxPytestArguments(dir string) string {
	text, _ := readProjectFile(dir, "tox.ini") // Most projects have none.
	text = strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)
	commands := toxCommands().FindString(toxDefaultSection().FindString(text))
	lines := pytestLine().FindAllStringSubmatch(commands, -1)
	if len(lines) != 1 {
		return ""
	}
	return toxArguments().ReplaceAllString(lines[0][1], "$1")
}

// projectPath returns the path in dir that a word of tox's stands for, or "". Tox often names the installed package.
func projectPath(dir, word string) string {
	name := toxFolder().ReplaceAllString(word, "")
	for _, place := range []string{name, path.Join("src", name)} {
		if plainPath().MatchString(name) && workspace.Exists(filepath.Join(dir, place)) {
			return place
		}
	}
	return ""
}
