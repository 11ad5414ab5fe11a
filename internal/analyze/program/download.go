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

// downloaders are the programs that fetch files. Their output is tagged as a download, so that running it is
// noticed.
var downloaders = []row{
	{name: "gunzip gzip zcat xzcat base64 sed tr", do: passesDownload},
	{name: "curl", values: curlValues, out: "-D --dump-header -c --cookie-jar", do: curl},
	{name: "http https xh", out: "-o --output", unless: "-d --download", do: printsDownload},
	{name: "docker podman kubectl oc", verbs: "cp", values: kubeValues, do: copiesFromRemote},
	{name: "docker podman", verbs: "compose|container cp", values: composeValues, do: copiesFromRemote},
	{name: "aws", verbs: "s3 cp|sync|mv", values: awsValues, unless: "--dryrun", do: copiesFromRemote},
	{name: "gsutil", verbs: "cp|rsync|mv", unless: "-n", do: copiesFromRemote},
	{name: "gcloud", verbs: "storage cp|rsync|mv", values: cloudValues, unless: "--dry-run", do: copiesFromRemote},
	{name: "rclone", verbs: "copy|copyto|sync|move", unless: "-n --dry-run", do: copiesFromRemote},
	{name: "wget", values: wgetValues, out: "-o --output-file", unless: "--spider --delete-after -h -V", do: wget},
	{name: "sha256sum sha512sum shasum", when: "-c --check", do: verifiesDownloads},
	{name: "gpg", when: "--verify", do: verifiesDownloads},
}

func curl(c *cmd) {
	c.Dir = c.Chdir(cmp.Or(c.Value("--output-dir"), "."))
	c.saveDownload(c.All("-o --output")...)
	if c.Has("-O --remote-name --remote-name-all") {
		c.saveByURLName()
	} else if file := c.Value("-o --output"); file == "" || file == "-" || file == "/dev/stdout" {
		printsDownload(c)
	}
}

func printsDownload(c *cmd) { c.Out = asLines(c.tag(origin{download: true})) }

// passesDownload keeps the tag of a download that is piped through a filter, as in "curl URL | gunzip | sh".
func passesDownload(c *cmd) {
	if c.originOf(c.stdin).download {
		c.Out = c.stdin
	}
}

func wget(c *cmd) {
	c.write(call.Append, c.All("-a")...)
	switch c.Value("-O --output-document") {
	case "-", "/dev/stdout":
		printsDownload(c)
	case "":
		c.chdir("-P --directory-prefix")
		c.saveByURLName()
	default:
		c.saveDownload(c.All("-O --output-document")...)
	}
}

// saveByURLName records a download of each URL to a file that is named after its last part.
func (c *cmd) saveByURLName() {
	for _, url := range append(c.operands, c.All("--url -i")...) {
		c.saveDownload("./" + path.Base(url))
	}
}

// copiesFromRemote records a copy from a bucket or a container to this machine. It looks only at the first two
// operands, since a later one may be the value of an option that the row does not list.
func copiesFromRemote(c *cmd) {
	if len(c.operands) > 1 && isRemote(c.operands[0]) && !isRemote(c.operands[1]) {
		c.write(call.Replace, c.operands[1])
	}
}

// saveDownload records a write to each file, and remembers that its content comes from the network.
func (c *cmd) saveDownload(files ...string) {
	c.write(call.Replace, files...)
	for _, file := range files {
		if file != "-" {
			c.Save(c.Path(file), asLines(c.tag(origin{download: true})), call.Replace)
		}
	}
}

// verifiesDownloads takes a check of a checksum or a signature to vouch for every download so far. Running those
// files is then no danger.
func verifiesDownloads(c *cmd) {
	c.Spend(16 * len(c.written))
	for file, text := range c.written {
		if c.originOf(text).download {
			c.written[file] = UnknownLine
		}
	}
}

// isScriptName reports whether a downloaded file is named like a script. Running a downloaded binary is not held,
// since no one could read it first anyway.
func isScriptName(file string) bool {
	name := strings.ToLower(path.Base(file))
	return list.Has(".sh .bash .zsh .py .pl .rb .js .ps1 .bat .cmd", path.Ext(name)) ||
		containsAny(name, "install setup bootstrap")
}
