package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	forgeValues = "-R --repo"
	// releaseTools push, tag and publish in one go.
	releaseTools = "semantic-release release-it np"
)

// publishers are the commands that send work to where others get it. No undo of a run can take that back. git push
// itself has its row in gitDangers.
var publishers = []row{
	{name: "git-send-pack git-http-push", unless: "--dry-run", danger: call.Publish},
	{name: "git-subtree git-lfs", verbs: "push", values: "-P --prefix", unless: "--dry-run", danger: call.Publish},
	{name: "git-svn git-p4", verbs: "dcommit|submit", unless: "-n --dry-run", danger: call.Publish},
	{name: "hub hg sl", verbs: "push", unless: "-n --dry-run", danger: call.Publish},
	{name: "jj", verbs: "git push", values: "-R --repository", unless: "--dry-run", danger: call.Publish},
	{name: "gt", verbs: "submit|ss|merge", unless: "--dry-run", danger: call.Publish},

	{name: "gh glab", verbs: "pr|mr merge|accept", values: forgeValues, unless: "--disable-auto", danger: call.Publish},
	{name: "gh glab", verbs: "release create|new|upload|edit", values: forgeValues, danger: call.Publish},
	{name: "gh", verbs: "repo create", when: "--push", danger: call.Publish},
	{name: "gh glab", verbs: "api", values: forgeAPIValues, do: forgeRequest},

	{name: "npm pnpm yarn bun", verbs: "publish", values: npmValues + " " + npmDirs, unless: "--dry-run",
		danger: call.Publish},
	{name: "yarn", verbs: "npm|workspace|workspaces", values: npmDirs, unless: "-n --dry-run", do: yarnPublish},
	{name: "lerna changeset jsr deno vsce ovsx", verbs: "publish", unless: "--dry-run", danger: call.Publish},
	{name: releaseTools, unless: "-d --dry-run --preview --release-version --changelog", danger: call.Publish},
	{name: "cargo", verbs: "publish", values: cargoValues, unless: "-n --dry-run", danger: call.Publish},
	{name: "cargo", verbs: "release", values: cargoValues, when: "-x --execute", danger: call.Publish},
	{name: "twine", verbs: "upload", danger: call.Publish},
	{name: "uv poetry pdm hatch flit rye maturin", verbs: "publish", values: uvDirs + " -C", unless: "--dry-run",
		danger: call.Publish},
	{name: "gem nuget helm oras crane buildah", verbs: "push", danger: call.Publish},
	{name: "dotnet pod", verbs: "nuget|trunk push", danger: call.Publish},
	{name: "dart flutter", verbs: "pub publish", unless: "-n --dry-run", danger: call.Publish},
	{name: "mix", verbs: "hex.publish", unless: "--dry-run", danger: call.Publish},
	{name: "mvn mvnw gradle gradlew rake", anywhere: true, oneDash: true, values: "-x -f -p -pl",
		unless: "-m -n --dry-run -DdryRun", do: publishingTargets},
	{name: "goreleaser", values: "-f -p --config --skip --timeout --parallelism --release-notes --id",
		unless: "--snapshot --skip-publish", do: goreleaser},

	{name: "docker podman nerdctl docker-compose", verbs: "push", values: dockerValues + " " + composeValues,
		unless: "--dry-run", danger: call.Publish},
	{name: "docker podman nerdctl", verbs: "image|manifest|compose push", values: dockerValues + " " + composeValues,
		unless: "--dry-run", danger: call.Publish},
	{name: "docker", verbs: "build|buildx|compose", values: dockerValues + " -o --output", unless: "--dry-run --print",
		do: dockerBuild},
}

// forgeRequest records a request to GitHub's or GitLab's API that merges, releases or commits.
func forgeRequest(c *cmd) {
	method := strings.ToUpper(c.Value("-X --method"))
	fields := c.All("-f -F --field --raw-field --input")
	changes := list.Has("POST PUT PATCH", method) || method == "" && len(fields) > 0
	endpoint, _, _ := strings.Cut(list.First(c.operands), "?")
	parts := strings.Split(endpoint, "/")
	isPublishing := list.Has("merge merges releases", list.Last(parts)) || anyOf("contents refs", parts)
	if endpoint == "graphql" {
		isPublishing = containsAny(strings.Join(fields, " "), "mergePullRequest enablePullRequestAutoMerge")
	}
	if changes && isPublishing {
		c.Destroy(call.Publish)
	}
}

// yarnPublish records "yarn npm publish", also behind "workspace NAME" or "workspaces foreach".
func yarnPublish(c *cmd) {
	words := append([]string{c.verb}, c.operands...)
	i := slices.Index(words, "publish")
	if i > 0 && (words[i-1] == "npm" || c.verb == "workspace" && i == 2) {
		c.Destroy(call.Publish)
	}
}

// publishingTargets records the targets with which Maven, Gradle and Bundler's Rake tasks upload a package.
func publishingTargets(c *cmd) {
	targets := "publish publishPlugins publishToSonatype publishToMavenCentral"
	switch c.name {
	case "mvn", "mvnw":
		targets = "deploy release:prepare release:perform"
	case "rake":
		targets = "release"
	}
	if anyOf(targets, c.operands) {
		c.Destroy(call.Publish)
	}
}

// goreleaser records a release, which is also what goreleaser does when it is given no verb.
func goreleaser(c *cmd) {
	releases := len(c.operands) == 0 || list.Has("release r publish continue", c.operands[0])
	skipped := strings.Split(strings.Join(c.All("--skip"), ","), ",")
	if releases && !slices.Contains(skipped, "publish") {
		c.Destroy(call.Publish)
	}
}

// dockerBuild records a build whose image goes straight to a registry.
func dockerBuild(c *cmd) {
	builds := c.verb == "build" || list.Has("build bake", list.First(c.operands))
	outputs := strings.Split(strings.Join(c.All("-o --output"), ","), ",")
	if builds && (c.Has("--push") || anyOf("type=registry push=true", outputs)) {
		c.Destroy(call.Publish)
	}
}

// isReleaseName reports whether the name of one of the project's scripts says that it may publish. Only such a script
// counts, since tests push to repositories of their own.
func isReleaseName(name string) bool { return anyOf("release publish deploy push ship", wordsOf(name)) }
