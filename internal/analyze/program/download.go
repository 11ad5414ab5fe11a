package program

import (
	"cmp"
	"path"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	curlValues = "-H -d -X -u -A -e -b -F -T -w -m -x -K -r -C -E -o --output --output-dir --header --data " +
		"--data-raw --data-binary --data-urlencode --json --request --user --url --proto --retry --max-time " +
		"--connect-timeout --write-out --form"
	wgetValues = "-O -P -t -T -U -e -i -w -l -A -R -a --output-document --directory-prefix --header --user-agent " +
		"--post-data --tries --timeout"
)

// downloaders fetch files, and keep track of what came from the network in case it is run.
var downloaders = []row{
	{name: "gunzip gzip zcat xzcat base64 sed tr", do: passesDownload},
	{name: "curl", values: curlValues, out: "-D --dump-header -c --cookie-jar", do: curl},
	{name: "http https xh", out: "-o --output", unless: "-d --download", do: printsDownload},
	{name: "docker podman kubectl oc", verbs: "cp", values: kubeValues, do: fetches},
	{name: "docker podman", verbs: "compose|container cp", values: composeValues, do: fetches},
	{name: "aws", verbs: "s3 cp|sync|mv", values: awsValues, unless: "--dryrun", do: fetches},
	{name: "gsutil", verbs: "cp|rsync|mv", unless: "-n", do: fetches},
	{name: "gcloud", verbs: "storage cp|rsync|mv", values: cloudValues, unless: "--dry-run", do: fetches},
	{name: "rclone", verbs: "copy|copyto|sync|move", unless: "-n --dry-run", do: fetches},
	{name: "wget", values: wgetValues, out: "-o --output-file", unless: "--spider --delete-after -h -V", do: wget},
	{name: "sha256sum sha512sum shasum", when: "-c --check", do: verifiesDownloads},
	{name: "gpg", when: "--verify", do: verifiesDownloads},
}

func curl(c *cmd) {
	c.Dir = c.Chdir(cmp.Or(c.Value("--output-dir"), "."))
	c.saveDownload(c.all("-o --output")...)
	if c.Has("-O --remote-name --remote-name-all") {
		c.download()
	} else if file := c.Value("-o --output"); file == "" || file == "-" || file == "/dev/stdout" {
		printsDownload(c)
	}
}

func printsDownload(c *cmd) { c.Out = printed(c.tag(origin{download: true})) }

func passesDownload(c *cmd) {
	if c.originOf(c.stdin).download {
		c.Out = c.stdin
	}
}

func wget(c *cmd) {
	c.write(call.Append, c.all("-a")...)
	switch c.Value("-O --output-document") {
	case "-", "/dev/stdout":
		printsDownload(c)
	case "":
		c.chdir("-P --directory-prefix")
		c.download()
	default:
		c.saveDownload(c.all("-O --output-document")...)
	}
}

// download writes each URL to a file of its own name.
func (c *cmd) download() {
	for _, url := range append(c.operands, c.all("--url -i")...) {
		c.saveDownload("./" + path.Base(url))
	}
}

// fetches is a copy from a bucket or a container. An option's value that the row does not know can only come later.
func fetches(c *cmd) {
	if len(c.operands) > 1 && isRemote(c.operands[0]) && !isRemote(c.operands[1]) {
		c.write(call.Replace, c.operands[1])
	}
}

func (c *cmd) saveDownload(files ...string) {
	c.write(call.Replace, files...)
	for _, file := range files {
		if file != "-" {
			c.Save(c.Path(file), printed(c.tag(origin{download: true})), call.Replace)
		}
	}
}

// verifiesDownloads takes a checksum or a signature to vouch for all that has been saved so far.
func verifiesDownloads(c *cmd) {
	c.Spend(16 * len(c.written))
	for file, text := range c.written {
		if c.originOf(text).download {
			c.written[file] = UnknownLine
		}
	}
}

// isScriptName tells a downloaded script from a released program, which no one could read first.
func isScriptName(file string) bool {
	name := strings.ToLower(path.Base(file))
	return list.Has(".sh .bash .zsh .py .pl .rb .js .ps1 .bat .cmd", path.Ext(name)) ||
		containsAny(name, "install setup bootstrap")
}
