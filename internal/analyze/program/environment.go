package program

import (
	"path"
	"strings"

	"loopguard/internal/analyze/list"
)

// environments are the wrappers that give a command its tools or its secrets.
var environments = []row{
	{name: "poetry pdm pipenv pipx hatch rye pixi conda mamba micromamba", verbs: "run", stop: true,
		values: "-n -p -e --name --spec", do: runsOperands},
	{name: "bundle bundler rbenv pyenv asdf nodenv goenv composer fnm opam stack cabal", verbs: "exec", stop: true,
		values: "--using --switch", do: runsOperands},
	{name: "railway devbox devenv volta", verbs: "run|shell", stop: true,
		values: "-s -e -c --service --environment --node", do: runsOperands},
	{name: "dotenv env-cmd", stop: true, values: "-e -f -v -c", do: dotenv},
	{name: "mise doppler op infisical chamber dotenvx teller bws flox guix vercel",
		do: func(c *cmd) { c.run(c.afterDashes()...) }},
	{name: "mise doppler infisical", verbs: "run|exec|x", values: "--command", when: "--command",
		do: func(c *cmd) { c.runInShell(c.Value("--command")) }},
	{name: "aws-vault direnv nvm rustup", verbs: "exec|run", stop: true,
		values: "-d -t --duration --region --mfa-token", do: runsAfterName},
	{name: "envchain", stop: true, unless: "-s --set -l --list", do: runsAfterName},
	{name: "sops", verbs: "exec-env", do: func(c *cmd) { c.runInShell(list.At(c.operands, 1)) }},
	{name: "nix", raw: true, do: nix},
	{name: "nix-shell", values: "--run --command", when: "--run --command",
		do: func(c *cmd) { c.runInShell(c.Value("--run --command")) }},
}

// dotenv follows either program of that name: Python's takes "run" before the command, and Node's does not.
func dotenv(c *cmd) {
	if list.First(c.operands) == "run" {
		runsAfterName(c)
	} else {
		runsOperands(c)
	}
}

// runsAfterName follows the command after the first operand, which names a profile, a folder or a version. More
// options may stand between the two.
func runsAfterName(c *cmd) {
	_, argv := Options(list.From(c.operands, 1), c.row.values)
	c.run(argv...)
}

// nix follows the command of "nix develop -c" or "nix shell -c", and the program of "nix run FLAKE#NAME".
func nix(c *cmd) {
	own := list.Until(c.args, "-c --command --")
	rest := list.From(c.args, len(own)+1)
	switch {
	case anyOf("develop shell", own):
		c.run(rest...)
	case list.First(own) == "run" && strings.Contains(list.Last(own), "#"):
		_, name, _ := strings.Cut(list.Last(own), "#")
		c.run(append([]string{path.Base(name)}, rest...)...)
	}
}
