package program

import (
	"cmp"
	"path"
	"slices"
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
	tarValues = "-f -T -X -I -b -C --file --exclude --exclude-from --files-from --strip-components --transform " +
		"--directory"
)

// archivers pack, unpack and download.
var archivers = []row{
	{name: "tar gtar bsdtar", raw: true, do: tar},
	{name: "unzip", verbs: "*", values: "-P -x", dir: "-d", unless: "-l -t -p -c -v -z -Z -h", do: writesHere},
	{name: "zip", values: "-x -i -P -b", unless: "-sf -h -T", do: writesFirst},
	{name: "7z 7za", verbs: "x|e", dir: "-o", unless: "-so", do: writesHere},
	{name: "7z 7za", verbs: "a", do: writesFirstOrHere},
	{name: "gzip gunzip bzip2 bunzip2 xz unxz pigz zstd unzstd lz4", values: "-S -T -p",
		unless: "-c --stdout --to-stdout -l --list -t --test -o", op: call.Move, do: writesOperands},
	{name: "unrar", verbs: "x|e *", do: writesFirstOrHere},
	{name: "cpio", values: "-F -H -I", dir: "-D --directory", when: "-i --extract", unless: "-t --list --to-stdout",
		do: writesHere},
	{name: "zipfile tarfile", when: "-e --extract", do: func(c *cmd) { c.change(cmp.Or(list.At(c.operands, 1), ".")) }},
	{name: "zipfile tarfile", out: "-c --create"},
	{name: "zstd unzstd", out: "-o"},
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
}

func tar(c *cmd) {
	c.reparse(withDashes(c.args), &row{values: tarValues})
	if c.Has("-c --create") {
		c.write(call.Replace, c.Value("-f --file"))
	} else if c.Has("-r -u -A --append --update --delete") {
		c.write(call.Modify, c.Value("-f --file"))
	}
	c.chdir("-C --directory")
	c.Dir = c.Chdir(cmp.Or(c.Value("--one-top-level"), "."))
	if c.Has("-x --extract --get") && !c.Has("-O --to-stdout --to-command --help") {
		writesHere(c)
	}
	if c.Has("--remove-files") {
		c.write(call.Move, c.operands...)
	}
}

// withDashes rewrites tar's old style, in which the letters come first and their values after them.
func withDashes(args []string) []string {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	var options []string
	rest := args[1:]
	for _, letter := range args[0] {
		options = append(options, "-"+string(letter))
		if list.Has(tarValues, list.Last(options)) {
			options = append(options, list.First(rest))
			rest = list.From(rest, 1)
		}
	}
	return slices.Concat(options, rest)
}

func curl(c *cmd) {
	c.Dir = c.Chdir(cmp.Or(c.Value("--output-dir"), "."))
	c.write(call.Replace, c.all("-o --output")...)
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
		c.write(call.Replace, c.all("-O --output-document")...)
	}
}

// download writes each URL to a file of its own name.
func (c *cmd) download() {
	for _, url := range append(c.operands, c.all("--url -i")...) {
		c.write(call.Replace, "./"+path.Base(url))
	}
}

// fetches is a copy from a bucket or a container. An option's value that the row does not know can only come later.
func fetches(c *cmd) {
	if len(c.operands) > 1 && isRemote(c.operands[0]) && !isRemote(c.operands[1]) {
		c.write(call.Replace, c.operands[1])
	}
}
