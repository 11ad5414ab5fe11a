package program

import (
	"path"
	"strconv"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// textCmdlets are the cmdlets that print something which a later command may use as a path, a process or code.
var textCmdlets = []cmdlet{
	{name: "write-output write echo", positional: "InputObject", rest: true, switches: "NoEnumerate",
		do: func(c *cmd) { c.Out = asLines(c.All("InputObject")...) + c.stdin }},
	{name: "out-null write-host", positional: "Object", rest: true, do: func(c *cmd) { c.Out = "" }},
	{name: "out-string sort-object sort", positional: "Property", switches: "Descending Unique Stream",
		values: "Top Bottom", unless: "Top Bottom", do: func(c *cmd) { c.Out = c.stdin }},
	{name: "select-object select", positional: "Property", switches: "Unique",
		values: "ExpandProperty First Last Skip SkipLast Index", do: selectObject},
	{name: "get-content gc cat type", positional: pathParameter, switches: "Raw Wait Force",
		values: "TotalCount|First|Head Tail|Last Encoding", unless: "TotalCount Tail",
		do: func(c *cmd) { c.Out = c.input(c.items()...) }},
	{name: "get-childitem gci ls dir", positional: pathParameter + " Filter",
		switches: "Recurse|s Force File|af Directory|ad Hidden Name", values: "Include Exclude Depth Attributes",
		unless: "Name", do: childItems},
	{name: "get-item gi resolve-path rvpa convert-path", positional: pathParameter, switches: "Force Relative",
		values: selectors, do: func(c *cmd) { c.printPaths(c.items()) }},
	{name: "get-location gl pwd", do: func(c *cmd) { c.setOutput(c.Dir) }},
	{name: "join-path", positional: "Path ChildPath|AdditionalChildPath", rest: true, switches: "Resolve",
		do: joinPath},
	{name: "split-path", positional: pathParameter, switches: "Parent Leaf LeafBase Extension Qualifier NoQualifier",
		unless: "LeafBase Extension Qualifier NoQualifier", do: splitPath},
	{name: "new-object", positional: "TypeName ArgumentList|Args", do: func(c *cmd) {
		c.Member("["+strings.ToLower(c.Value("TypeName"))+"]", "new", c.All("ArgumentList"))
	}},
	{name: "new-temporaryfile", do: func(c *cmd) { c.setOutput(c.newTempFile()) }},
	{name: "get-date get-random new-guid", do: func(c *cmd) { c.setOutput(SomeNumber) }},
}

// printPaths prints the names as absolute paths. PowerShell passes file objects, which stay valid after a change of
// folder.
func (c *cmd) printPaths(names []string) {
	var out strings.Builder
	for _, name := range names {
		c.Join(&out, c.Path(SomeMatch(name))+"\n")
	}
	c.Out = out.String()
}

// childItems follows Get-ChildItem without listing any folder. Its output says whether all of a folder's files are
// meant or only some, which decides whether a later Remove-Item empties the folder.
func childItems(c *cmd) {
	roots := c.pathsOf("Path")
	if !c.Has("Path") {
		roots = orDot(c.fileNames(list.Lines(c.stdin)))
	}
	var found []string
	for _, root := range roots {
		if path.Base(root) == "*" {
			root = strings.TrimSuffix(root, "*") + "."
		}
		switch {
		case !c.Spend(len(root)):
		case isGlob(root) || c.Disk.Exists(c.Path(root)) && !c.Disk.IsDir(c.Path(root)):
			// A wildcard or a file is listed as itself.
			found = append(found, root)
		case c.Has("Recurse") && !c.Has(selectors+" Directory Hidden Attributes Depth"):
			found = append(found, strings.TrimSuffix(root, "/")+"/"+everyFile)
		case c.Has(selectors + " File Directory Hidden Attributes"):
			found = append(found, c.filteredIn(SomeOf(root))...)
		default:
			found = append(found, strings.TrimSuffix(root, "/")+"/"+everyEntry)
		}
	}
	c.printPaths(found)
}

func selectObject(c *cmd) {
	text := c.stdin
	if c.Has("First Last Skip SkipLast Index") {
		text = someLines(text)
	}
	if !c.Has("ExpandProperty") {
		c.Out = text
		return
	}
	var out strings.Builder
	for _, item := range list.Lines(text) {
		c.Join(&out, c.Member(item, strings.ToLower(c.Value("ExpandProperty")), nil)+"\n")
	}
	c.Out = out.String()
}

func joinPath(c *cmd) {
	if len(c.All("Path")) == 1 {
		c.setOutput(c.joinPathParts(append(c.All("Path"), c.All("ChildPath")...)))
	}
}

// joinPathParts joins the parts of a path with one slash between each two. It does not clean the path.
func (p Process) joinPathParts(parts []string) string {
	var joined strings.Builder
	for i, part := range parts {
		if i > 0 {
			part = "/" + strings.TrimLeft(part, `/\`)
		}
		if i < len(parts)-1 {
			part = strings.TrimRight(part, `/\`)
		}
		p.Join(&joined, part)
	}
	return joined.String()
}

func splitPath(c *cmd) {
	c.operands = c.items()
	if len(c.operands) == 1 && c.Has("Leaf") {
		basename(c)
	} else if len(c.operands) == 1 {
		dirname(c)
	}
}

// newTempFile returns a partly unknown name for a new temporary file. The step count in it keeps two such files
// apart.
func (p Process) newTempFile() string {
	return p.WindowsVariable("TEMP") + "/tmp" + strconv.Itoa(p.steps) + call.Unknown
}
