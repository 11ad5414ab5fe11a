package host

import (
	_ "embed" // for the plugins
	"strings"

	"loopguard/internal/host/rawjson"
)

// pluginStart runs the hook, for the hosts that load JavaScript and have no command hooks.
//
//go:embed plugin.js
var pluginStart string

// PluginProgram starts the line of a plugin that names the binary.
const PluginProgram = "const program = "

// Plugin returns the source of the JavaScript module through which the host runs program with args.
func (h *Host) Plugin(program string, args []string) string {
	named := strings.NewReplacer(
		PluginProgram+`"loopguard"`, PluginProgram+rawjson.Quote(program),
		`["hook"]`, rawjson.ListOf(args))
	return named.Replace(pluginStart) + *h.Setup.Source
}
