package tasklist

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/sys/hint"
)

// format is one way to write a list.
type format struct {
	name   string
	isJSON bool
	// claims returns the line that shows a document to be in this format, or 0.
	claims func(d *document) int
	// family is shared by formats that look alike. The first of a family to claim a document speaks for all of them.
	family string
	read   func(d *document) (reading, error)
	// papers are looked for in the list's folder, or in the folders above it as well if they start with "/".
	papers []string
}

// plain is the family that takes a document when no other does.
const plain = "plain"

var formats = []format{
	{
		name: "backlogmd", family: "backlogmd", claims: claimsBacklogMD, read: readBacklogMD,
		papers: []string{"../docs", "../decisions"},
	},
	{name: "superpowers", family: "sections", claims: claimsSuperpowers, read: readSections},
	{name: "ralphex", family: "sections", claims: claimsRalphex, read: readSections},
	{
		name: "speckit", family: "speckit", claims: claimsSpeckit, read: readSpeckit,
		papers: []string{
			"plan.md", "spec.md", "data-model.md", "contracts", "research.md", "quickstart.md",
			"/.specify/memory/constitution.md", "/memory/constitution.md",
		},
	},
	{
		name: "kiro", family: "numbered", claims: claimsKiro, read: readKiro,
		papers: []string{"requirements.md", "bugfix.md", "design.md", "/.kiro/steering"},
	},
	{
		name: "openspec", family: "numbered", claims: claimsOpenSpec, read: readOpenSpec,
		papers: []string{"proposal.md", "design.md", "specs"},
	},
	{
		name: "fixplan", family: plain, claims: claimsFixPlan, read: readFixPlan,
		papers: []string{"PROMPT.md", "PROMPT_build.md", "specs", "AGENT.md", "AGENTS.md"},
	},
	{name: "todo", family: plain, claims: func(*document) int { return 1 }, read: readTodo},
	{
		name: "taskmaster", family: "taskmaster", isJSON: true, claims: claimsTaskMaster, read: readTaskMaster,
		papers: []string{"/.taskmaster/docs"},
	},
	{
		name: "prd", family: "prd", isJSON: true, claims: claimsPRD, read: readPRD,
		papers: []string{"progress.txt", "/AGENTS.md"},
	},
	{name: "beads", family: "beads", isJSON: true, claims: claimsBeads, read: readBeads},
}

// Formats returns the names of the formats.
func Formats() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	slices.Sort(names)
	return names
}

// readAs reads text in the format that was chosen, or else in the one that its content shows.
func readAs(name, text, chosen string) (reading, error) {
	d, err := newDocument(name, text)
	if err != nil {
		return reading{}, err
	}
	d.chosen = chosen
	f, err := d.format()
	if err != nil {
		return reading{}, err
	}
	r, err := f.read(d)
	r.Format = f.name
	if chosen != "" {
		r.Format = chosen
	}
	r.papers = slices.Concat(f.papers, r.papers)
	r.Warnings = append(r.Warnings, d.warnings...)
	r.giveKeys()
	return r, err
}

func (d *document) format() (format, error) {
	if d.chosen == "" {
		return d.detect()
	}
	name := d.chosen
	if strings.HasPrefix(name, taskMasterTag) {
		name = "taskmaster"
	}
	i := slices.IndexFunc(formats, func(f format) bool { return f.name == name })
	switch {
	case i < 0:
		return format{}, hint.Add(fmt.Errorf("there is no format %q", name), knownFormats())
	case formats[i].isJSON != d.isJSON:
		return format{}, hint.Add(fmt.Errorf("the list is not in the format %s", name), "leave out --format")
	}
	return formats[i], nil
}

// detect returns the one format that claims the document.
func (d *document) detect() (format, error) {
	var found format
	foundAt := 0
	for _, f := range formats {
		if f.isJSON != d.isJSON || f.family == found.family || f.family == plain && foundAt > 0 {
			continue
		}
		switch line := f.claims(d); {
		case line == 0:
		case f.name == "backlogmd": // its front matter settles the matter, whatever the description holds
			return f, nil
		case foundAt > 0:
			problem := fmt.Sprintf("this is a task of %s, but line %d is one of %s", f.name, foundAt, found.name)
			return f, twoWays(line, problem, found.name, f.name)
		default:
			found, foundAt = f, line
		}
	}
	if foundAt == 0 {
		return found, hint.Add(errors.New("the JSON is no list of a known shape"), knownFormats())
	}
	return found, nil
}

func twoWays(line int, problem, one, other string) error {
	return refuse(line, "the list could be read in two ways: "+problem,
		fmt.Sprintf("choose with --format %s or --format %s, and look at the result with --dry-run", one, other))
}

func knownFormats() string { return "the formats are " + strings.Join(Formats(), ", ") }
