package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
)

const (
	curlValues = "-H -d -X -u -A -e -b -F -T -w -m -x -K -r -C -E -o --output --output-dir --header --data --data-raw --data-binary " +
		"--data-urlencode --json --request --user --url --proto --retry --max-time --connect-timeout --write-out --form"
	wgetValues = "-O -t -T -U -e -i -w -l -A -R --output-document --header --user-agent --post-data --tries --timeout"
)

// archivers pack, unpack and download.
var archivers = []row{
	{name: "tar gtar bsdtar", raw: true, do: tar},
	{name: "unzip", values: "-P -x", dir: "-d", unless: "-l -t -p -c -v -z -Z -h", do: unpacks},
	{name: "zip", values: "-x -i -P -b", unless: "-sf -h -T", do: func(c *cmd) { c.write(call.Write{Path: first(c.operands)}) }},
	{name: "7z 7za", verbs: "x|e", dir: "-o", unless: "-so", do: writesHere},
	{name: "7z 7za", verbs: "a", do: writesFirstOrHere},
	{name: "gzip gunzip bzip2 bunzip2 xz unxz pigz zstd unzstd lz4", values: "-S -T -p", unless: "-c --stdout --to-stdout -l --list -t --test -o", do: writesOperands},
	{name: "unrar", verbs: "x|e *", do: writesFirstOrHere},
	{name: "cpio", values: "-F -H -I", dir: "-D --directory", when: "-i --extract", unless: "-t --list --to-stdout", do: writesHere},
	{name: "zipfile tarfile", when: "-e --extract", do: func(c *cmd) { c.write(call.Write{Path: orHere(from(c.operands, 1))[0]}) }},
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
	{name: "wget", values: wgetValues, dir: "-P --directory-prefix", out: "-o -a --output-file", unless: "--spider --delete-after -h -V", do: wget},
}

var tarOptions = row{values: "-f -T -X -I -b --file --exclude --exclude-from --files-from --strip-components --transform", dir: "-C --directory"}

func tar(c *cmd) {
	c.args, c.operands, c.row = withDashes(c.args), nil, &tarOptions
	c.parse()
	if c.has("-c -r -u -A --create --append --update --delete") {
		c.write(call.Write{Path: c.value("-f --file")})
	}
	for _, dir := range c.all(c.row.dir) {
		c.dir = chdir(c.dir, dir)
	}
	c.dir = chdir(c.dir, cmp.Or(c.value("--one-top-level"), "."))
	if c.has("-x --extract --get") && !c.has("-O --to-stdout --to-command --help") {
		writesHere(c)
	}
	if c.has("--remove-files") {
		writesOperands(c)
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
		if tarOptions.takesValue(last(options)) {
			options, rest = append(options, first(rest)), from(rest, 1)
		}
	}
	return slices.Concat(options, rest)
}

func curl(c *cmd) {
	c.dir = chdir(c.dir, cmp.Or(c.value("--output-dir"), "."))
	c.writeAll(c.all("-o --output"), call.Write{})
	if c.has("-O --remote-name --remote-name-all") {
		c.download()
	} else if file := c.value("-o --output"); file == "" || file == "-" || file == "/dev/stdout" {
		printsDownload(c)
	}
}

func printsDownload(c *cmd) { c.out = printed(c.a.tag(origin{download: true})) }

func passesDownload(c *cmd) {
	if c.a.originOf(c.stdin).download {
		c.out = c.stdin
	}
}

func wget(c *cmd) {
	if file := c.value("-O --output-document"); file == "-" || file == "/dev/stdout" {
		printsDownload(c)
	} else if file != "" {
		c.dir = c.sc.dir
		c.writeAll(c.all("-O --output-document"), call.Write{})
	} else {
		c.download()
	}
}

// download writes each URL to a file of its own name.
func (c *cmd) download() {
	for _, url := range append(c.operands, c.all("--url -i")...) {
		c.write(call.Write{Path: "./" + path.Base(url)})
	}
}

func unpacks(c *cmd) {
	if len(c.operands) > 0 {
		writesHere(c)
	}
}

// fetches is a copy from a bucket or a container. An option's value that the row does not know can only come later.
func fetches(c *cmd) {
	if len(c.operands) > 1 && isRemote(c.operands[0]) && !isRemote(c.operands[1]) {
		c.write(call.Write{Path: c.operands[1]})
	}
}
