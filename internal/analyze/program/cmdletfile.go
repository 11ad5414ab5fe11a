package program

import (
	"cmp"
	"path"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	// pathParameter treats the several parameters that name a cmdlet's files as one.
	pathParameter = "Path|LiteralPath|LP|PSPath|FilePath"
	// selectors are the parameters that narrow a cmdlet to some of the files under its path.
	selectors = "Filter Include Exclude"
	// contentSwitches are those of the cmdlets that write text to a file.
	contentSwitches = "Force Append NoNewline NoClobber|NoOverwrite PassThru AsByteStream NoTypeInformation|NTI " +
		"IncludeTypeInformation UseCulture NoHeader"
	contentValues = "Encoding InputObject " + selectors
)

// fileCmdlets create, copy, move and remove files.
var fileCmdlets = []cmdlet{
	{name: "set-content sc", positional: pathParameter + " Value", switches: contentSwitches, values: contentValues,
		op: call.Replace, do: writeContent},
	{name: "add-content ac", positional: pathParameter + " Value", switches: contentSwitches, values: contentValues,
		op: call.Append, do: writeContent},
	{name: "out-file export-csv epcsv export-clixml start-transcript", positional: pathParameter + " Encoding",
		switches: contentSwitches, op: call.Replace, do: writeContent},
	{name: "tee-object tee", positional: pathParameter, switches: "Append", values: "Variable Encoding",
		op: call.Replace, do: func(c *cmd) { writeContent(c); c.Out = c.stdin }},
	{name: "clear-content clc", positional: pathParameter, switches: "Force", values: selectors,
		do: func(c *cmd) { c.write(call.Replace, c.items()...) }},
	{name: "set-itemproperty sp set-acl", positional: pathParameter + " Name Value", switches: "Force PassThru",
		do: func(c *cmd) { c.write(call.Metadata, c.items()...) }},
	{name: "new-item ni", positional: pathParameter, switches: "Force", values: "ItemType|Type Name Value|Target",
		do: newItem},
	{name: "mkdir md", positional: pathParameter, switches: "Force", values: "Name", do: newItem},
	{name: "remove-item ri rm rmdir rd del erase", positional: pathParameter, switches: "Recurse Force",
		values: selectors, do: removeItem},
	{name: "copy-item cpi copy cp", positional: pathParameter + " Destination",
		switches: "Recurse Force PassThru Container", values: selectors + " ToSession", unless: "ToSession",
		do: func(c *cmd) { c.transferItems("cp") }},
	{name: "move-item mi move mv", positional: pathParameter + " Destination", switches: "Force PassThru",
		values: selectors, do: func(c *cmd) { c.transferItems("mv") }},
	{name: "rename-item rni ren", positional: pathParameter + " NewName", switches: "Force PassThru", do: renameItem},
	{name: "expand-archive", positional: pathParameter + " DestinationPath", switches: "Force PassThru",
		do: expandArchive},
	{name: "compress-archive", positional: pathParameter + " DestinationPath", switches: "Force Update PassThru",
		do: func(c *cmd) { c.write(call.Replace, c.pathsOf("DestinationPath")...) }},
	{name: "invoke-webrequest iwr invoke-restmethod irm curl wget", positional: "Uri",
		switches: "UseBasicParsing|useb SkipCertificateCheck SkipHttpErrorCheck PassThru Resume NoProxy",
		values:   "OutFile Method Headers Body ContentType TimeoutSec", do: webRequest},
	{name: "start-bitstransfer", positional: "Source Destination",
		do: func(c *cmd) { c.saveDownload(c.pathsOf("Destination")...) }},
	{name: "format-volume clear-disk remove-partition", positional: "Number", rest: true, danger: call.DiskOverwrite},
	{name: "remove-azresourcegroup remove-s3bucket", positional: "Name", danger: call.CloudDelete},
	{name: "invoke-sqlcmd", positional: "Query", do: func(c *cmd) { c.sql(c.Value("Query")) }},
}

// pathsOf returns the paths that a parameter names.
func (c *cmd) pathsOf(parameter string) []string { return c.fileNames(c.All(parameter)) }

// fileNames converts each path with FileName, and drops those that name no file.
func (p Process) fileNames(typed []string) (names []string) {
	for _, name := range typed {
		if name = p.FileName(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// items returns the files that a cmdlet acts on: its paths, or else the lines of its input. With a filter, it
// returns partly unknown names for the files that the filter selects.
func (c *cmd) items() (items []string) {
	names := c.pathsOf("Path")
	if !c.Has("Path") {
		names = c.fileNames(list.Lines(c.stdin))
	}
	if !c.Has(selectors) {
		return names
	}
	for _, name := range names {
		if isGlob(name) && path.Base(name) != "*" || !call.Known(name) {
			items = append(items, SomeOf(SomeMatch(name)))
		} else {
			items = append(items, c.filteredIn(strings.TrimSuffix(name, "*"))...)
		}
	}
	return items
}

// filteredIn returns partly unknown names for the files that the cmdlet's filters select in a folder. Each name
// keeps the fixed end of its pattern, such as ".log".
func (c *cmd) filteredIn(folder string) (found []string) {
	some := strings.TrimSuffix(cmp.Or(folder, "."), "/") + "/" + unknown
	for _, pattern := range c.All("Filter Include") {
		if i := strings.LastIndexAny(pattern, "*?]"); i >= 0 {
			found = append(found, some+pattern[i+1:])
		} else {
			found = append(found, some+"/"+pattern)
		}
		c.Spend(len(some))
	}
	if found == nil {
		return []string{some}
	}
	return found
}

// writeContent follows Set-Content, Out-File and their like, and remembers the text in case a later command runs
// the file.
func writeContent(c *cmd) {
	op, names, text := c.row.op, c.pathsOf("Path"), c.stdin
	if c.Has("Append") {
		op = call.Append
	} else if c.Has("NoClobber") {
		op = call.Create
	}
	if c.Has("Value") {
		names, text = c.items(), asLines(c.All("Value")...)
	}
	c.write(op, names...)
	for _, name := range names {
		c.Save(c.Path(name), text, op)
	}
	c.Out = ""
}

// newItem follows New-Item, which overwrites an existing file only with -Force. Any prefix of "Directory" is a
// valid type.
func newItem(c *cmd) {
	kind := strings.ToLower(c.Value("ItemType"))
	isFolder := list.Has("mkdir md", c.name) || kind != "" && strings.HasPrefix("directory", kind)
	op := call.Create
	if c.Has("Force") {
		op = call.Replace
	}
	names := c.pathsOf("Path")
	if !c.Has("Path") {
		names = []string{"."}
	}
	for i := range names {
		if c.Has("Name") {
			names[i] += "/" + c.FileName(c.Value("Name"))
		}
		if isFolder {
			c.makeDirs(names[i])
		} else if c.Has("Path Name") {
			c.writeAs(call.Write{Op: op, Entry: strings.Contains(kind, "link")}, names[i])
			c.Save(c.Path(names[i]), cmp.Or(asLines(c.All("Value")...), c.stdin), call.Replace)
		}
	}
	c.printPaths(names)
}

func removeItem(c *cmd) {
	// A wildcard matches dot files on Windows, and with -Force everywhere.
	c.Effects.DotGlob = c.Effects.DotGlob || c.Has("Force") || c.Paths.Windows
	c.remove(c.Has("Recurse"), c.items()...)
}

// transferItems follows Copy-Item or Move-Item as the POSIX program cp or mv.
func (c *cmd) transferItems(program string) {
	sources, target := c.items(), c.FileName(cmp.Or(c.Value("Destination"), "."))
	// A script block computes a target for each file.
	if strings.HasPrefix(target, "{") {
		target = unknown
	}
	if target != "" {
		c.name, c.operands, c.OptionList = program, append(sources, target), nil
		copyFiles(c)
	}
}

func renameItem(c *cmd) {
	name := path.Base(c.FileName(c.Value("NewName")))
	if strings.HasPrefix(c.Value("NewName"), "{") {
		name = unknown
	}
	for _, item := range c.items() {
		c.rename(item, name)
	}
}

// rename gives a file another name in its folder. Windows never replaces a file that way.
func (c *cmd) rename(file, name string) {
	c.writeAs(call.Write{Op: call.Move, Entry: true, Tree: true}, file)
	if folder, _ := path.Split(file); !strings.HasPrefix(file, unknown) {
		c.writeAs(call.Write{Op: call.Create, Entry: true}, cmp.Or(folder, "./")+name)
	}
}

// expandArchive follows Expand-Archive. By default it unpacks into a folder that is named after the archive.
func expandArchive(c *cmd) {
	folder := "./" + strings.TrimSuffix(path.Base(c.FileName(c.Value("Path"))), ".zip")
	if c.Has("DestinationPath") {
		folder = c.FileName(c.Value("DestinationPath"))
	}
	if c.Has("Force") && folder != "" {
		c.overwriteSome(folder)
	} else {
		c.write(call.Modify, folder)
	}
}

func webRequest(c *cmd) {
	if !c.Has("OutFile") {
		printsDownload(c)
	}
	c.saveDownload(c.pathsOf("OutFile")...)
}
