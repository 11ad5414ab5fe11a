package program

import (
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// scaffolder is the name under which every program named create-SOMETHING is listed.
const scaffolder = "create-*"

// scaffolders start a project in a folder. Told to, some of them first empty it.
var scaffolders = []row{
	{name: "npm pnpm yarn bun", verbs: "create|init", stop: true, values: npmValues, dir: npmDirs, do: runsScaffolder},
	{name: scaffolder, values: "-t --template --example --preset --name", dir: "--dir", unless: "-h", do: scaffold},
	{name: "vue laravel", verbs: "create|new", values: "-p --preset", when: "-f --force", do: emptiesFirst},
	{name: "degit tiged giget", when: "-f --force", do: func(c *cmd) { c.overwriteSome(list.At(c.operands, 1)) }},
	{name: "giget", when: "--force-clean", do: func(c *cmd) { c.empty(list.At(c.operands, 1)) }},
	{name: "rails nuxi nuxt ng", verbs: "new|init", values: "-d -t --database --template", when: "-f --force",
		do: func(c *cmd) { c.overwriteSome(list.First(c.operands)) }},
}

// runsScaffolder turns "npm create vite@latest" into create-vite.
func runsScaffolder(c *cmd) {
	if len(c.operands) == 0 {
		return
	}
	name := strings.TrimPrefix(c.operands[0], "@")
	name, _, _ = strings.Cut(name, "@")
	c.operands = append([]string{"create-" + strings.ReplaceAll(name, "/", "-")}, c.operands[1:]...)
	runsPackage(c)
}

func scaffold(c *cmd) {
	const forceEmpties = "create-vue create-tauri-app create-qwik create-vite-extra create-electron-vite"
	keeps := list.Has("no ignore", c.Value("--overwrite")) || anyOf("no ignore", list.From(c.operands, 1))
	switch {
	case c.Has("--overwrite --override") && !keeps, c.Has("-f --force") && list.Has(forceEmpties, c.By.Words[0]):
		emptiesFirst(c)
	case c.Has("--overwrite -f --force"):
		c.overwriteSome(list.First(c.operands))
	case c.By.By != nil && list.Has("npm npx pnpm pnpx yarn bun bunx", c.By.By.Words[0]): // else it may be anything
		c.write(call.Create, orHere(c.operands)[0])
	}
}

func emptiesFirst(c *cmd) { c.empty(list.First(c.operands)) }

// empty removes what a folder holds, or nearly all of it.
func (c *cmd) empty(folder string) {
	c.writeLike(call.Write{Op: call.Remove, Tree: true, Some: true}, folder)
}

func (c *cmd) overwriteSome(folder string) {
	if folder == "" {
		folder = "."
	}
	c.writeLike(call.Write{Op: call.Replace, Some: true}, folder)
}
