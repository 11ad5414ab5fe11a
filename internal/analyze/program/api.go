package program

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const forgeAPIValues = "-X -f -F -H -q --method --field --raw-field --header --input --jq --hostname"

// apiClients send a request that can delete what a service's own command would ask about.
var apiClients = []row{
	{name: "gh glab", verbs: "api", values: forgeAPIValues, do: forgeAPI},
	{name: "curl", values: curlValues, do: func(c *cmd) { c.request(c.Value("-X --request"), c.operands) }},
	{name: "http https xh", do: func(c *cmd) { c.request(list.First(c.operands), c.operands) }},
	{name: "az", verbs: "rest", values: "-m -u --method --url --uri",
		do: func(c *cmd) { c.request(c.Value("-m --method"), c.All("-u --url --uri")) }},
}

// deletions are the paths at which a DELETE takes something that cannot be made again.
var deletions = []struct {
	paths string // globs
	key   call.Key
}{
	{"repos/*/* repositories/* orgs/* projects/* groups/*", call.CloudDelete},
	{"subscriptions/*/resourcegroups/* subscriptions/*/resourcegroups/*/providers/*/*/*", call.CloudDelete},
	{"user/packages/*/* users/*/packages/*/* orgs/*/packages/*/* projects/*/packages/*", call.Unpublish},
}

// apiRoots end where the paths of deletions start. Any other address may be the project's own server.
const apiRoots = "api.github.com/ /api/v3/ /api/v4/ management.azure.com/"

func forgeAPI(c *cmd) {
	method, endpoint := c.Value("-X --method"), list.First(c.operands)
	if strings.Contains(endpoint, "://") {
		c.request(method, c.operands)
	} else {
		c.requestPath(method, endpoint)
	}
}

// request records what a request destroys, if one of the words is the address of a known API.
func (c *cmd) request(method string, words []string) {
	for _, word := range words {
		if c.name == "az" && strings.HasPrefix(word, "/") {
			c.requestPath(method, word)
		}
		for root := range strings.FieldsSeq(apiRoots) {
			if host, endpoint, found := strings.Cut(word, root); found && !containsAny(host, "localhost 127.0.0.1") {
				c.requestPath(method, endpoint)
			}
		}
	}
}

func (c *cmd) requestPath(method, endpoint string) {
	endpoint, _, _ = strings.Cut(strings.ToLower(endpoint), "?")
	endpoint = strings.Trim(endpoint, "/")
	if rest, isRepo := strings.CutPrefix(endpoint, "repos/"); isRepo && !strings.Contains(rest, "/") {
		endpoint += "/name" // A variable holds both the owner and the name.
	}
	isOfTrunk := call.IsTrunk(path.Base(endpoint)) && list.Has("heads branches", path.Base(path.Dir(endpoint)))
	isDelete := strings.EqualFold(method, "DELETE")
	switch {
	case isOfTrunk && isDelete:
		c.Destroy(call.GitDeleteTrunk)
	case isOfTrunk && slices.Contains(c.args, "force=true"):
		c.Destroy(call.GitForcePush)
	case isDelete:
		for _, deletion := range deletions {
			if matchesAny(deletion.paths, endpoint) {
				c.Destroy(deletion.key)
			}
		}
	}
}

func matchesAny(globs, name string) bool {
	return slices.ContainsFunc(strings.Fields(globs), func(glob string) bool {
		matches, _ := path.Match(glob, name) // The globs are valid.
		return matches
	})
}
