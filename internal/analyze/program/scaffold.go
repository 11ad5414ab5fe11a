package program

import (
	"cmp"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// scaffolder is the name under which every program named create-SOMETHING is listed.
const scaffolder = "create-*"

// scaffolders are the programs that start a project in a folder. With an option such as --force, some of them first
// empty it.
var scaffolders = []row{
	{name: "npm pnpm yarn bun", verbs: "create|init", stop: true, values: npmValues, dir: npmDirs, do: runsScaffolder},
	{name: scaffolder, values: "-t --template --example --preset --name", dir: "--dir", unless: "-h", do: scaffold},
	{name: "vue laravel", verbs: "create|new", values: "-p --preset", when: "-f --force", do: emptiesFirst},
	{name: "degit tiged giget", when: "-f --force", do: func(c *cmd) { c.overwriteSome(list.At(c.operands, 1)) }},
	{name: "giget", when: "--force-clean", do: func(c *cmd) { c.emptyFolder(list.At(c.operands, 1)) }},
	{name: "rails nuxi nuxt ng", verbs: "new|init", values: "-d -t --database --template", when: "-f --force",
		do: func(c *cmd) { c.overwriteSome(list.First(c.operands)) }},
}

// runsScaffolder follows "npm create vite@latest" as the program create-vite.
func runsScaffolder(c *cmd) {
	if len(c.operands) == 0 {
		return
	}
	name := strings.TrimPrefix(c.operands[0], "@")
	name, _, _ = strings.Cut(name, "@")
	c.operands = append([]string{"create-" + strings.ReplaceAll(name, "/", "-")}, c.operands[1:]...)
	runsPackage(c)
}

// scaffold follows a create-SOMETHING program. Most take --force to mean overwriting, but those in forceEmpties
// empty the folder.
func scaffold(c *cmd) {
	const forceEmpties = "create-vue create-tauri-app create-qwik create-vite-extra create-electron-vite"
	keeps := list.Has("no ignore", c.Value("--overwrite")) || anyOf("no ignore", list.From(c.operands, 1))
	switch {
	case c.Has("--overwrite --override") && !keeps, c.Has("-f --force") && list.Has(forceEmpties, c.By.Words[0]):
		emptiesFirst(c)
	case c.Has("--overwrite -f --force"):
		c.overwriteSome(list.First(c.operands))
	// Unless a package manager runs it, a program of such a name may do anything.
	case c.By.By != nil && list.Has("npm npx pnpm pnpx yarn bun bunx", c.By.By.Words[0]):
		c.write(call.Create, orDot(c.operands)[0])
	}
}

func emptiesFirst(c *cmd) { c.emptyFolder(list.First(c.operands)) }

// emptyFolder records the removal of what a folder holds, or of nearly all of it.
func (c *cmd) emptyFolder(folder string) {
	c.writeAs(call.Write{Op: call.Remove, Tree: true, Some: true}, folder)
}

// overwriteSome records that some unknown files in a folder are replaced.
func (c *cmd) overwriteSome(folder string) {
	c.writeAs(call.Write{Op: call.Replace, Some: true}, cmp.Or(folder, "."))
}
