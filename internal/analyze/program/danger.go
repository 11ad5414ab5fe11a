package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	kubeValues = "-n -l -f -k -o -c --namespace --context --kubeconfig --cluster " +
		"--selector --filename --output --container --grace-period --timeout"
	composeValues = "-f -p --file --project-name --profile --env-file --project-directory"
	awsValues     = "--profile --region --output --endpoint-url --query"
	cloudValues   = "-n -g --name --resource-group --subscription --project --zone --region --account --format"
)

// destroyers delete what lives outside the file system, or beneath it.
var destroyers = []row{
	{name: "mkfs mke2fs mkdosfs mkntfs mkswap newfs blkdiscard pvcreate", values: "-t -L -U -b -n -m -O", unless: "-V",
		op: call.Replace, do: writesOperands},
	{name: "wipefs", values: "-t -o", when: "-a --all -o --offset", unless: "-n --no-act", op: call.Replace,
		do: writesOperands},
	{name: "fdisk sfdisk gdisk cfdisk",
		unless: "-l --list -d --dump -J --json -s -x -V -F -n --no-act --verify --list-free --show-size -g",
		op:     call.Replace, do: partitions},
	{name: "nvme", verbs: "format|sanitize", op: call.Replace, do: writesFirstOrHere},
	{name: "badblocks", values: "-b -c -o -t", when: "-w", op: call.Replace, do: writesFirstOrHere},
	{name: "ddrescue", values: "-b -c -r", when: "-f --force",
		do: func(c *cmd) { c.write(call.Replace, list.At(c.operands, 1)) }},
	{name: "sgdisk", when: "-Z -z -o -d --zap-all --zap --clear --delete", op: call.Replace, do: writesLast},
	{name: "parted", values: "-a", verbs: "* mklabel|mktable|rm|mkpart|resizepart", do: parted},
	{name: "cryptsetup", verbs: "luksformat|lukserase|erase", op: call.Replace, do: writesFirstOrHere},
	{name: "diskutil", verbs: "erasedisk|erasevolume|zerodisk|partitiondisk|secureerase", danger: call.DiskOverwrite},
	{name: "lvremove vgremove pvremove", unless: "-t --test", danger: call.DiskOverwrite},
	{name: "zfs zpool", verbs: "destroy", unless: "-n", danger: call.DiskOverwrite},
	{name: "crontab", values: "-u", when: "-r", danger: call.CronRemove},

	{name: "docker podman", verbs: "volume rm|remove|prune", values: dockerValues, danger: call.VolumeDelete},
	{name: "docker podman", verbs: "system prune", values: dockerValues, when: "--volumes", danger: call.VolumeDelete},
	{name: "docker podman", verbs: "compose down", values: composeValues, when: "-v --volumes", unless: "--dry-run",
		danger: call.VolumeDelete},
	{name: "docker-compose podman-compose", verbs: "down", values: composeValues, when: "-v --volumes",
		unless: "--dry-run", danger: call.VolumeDelete},
	{name: "podman", verbs: "system reset", danger: call.VolumeDelete},
	{name: "kubectl oc", verbs: "delete", values: kubeValues, unless: "--dry-run", do: kubeDelete},
	{name: "helm", verbs: "uninstall|delete|del|un", values: kubeValues + " --kube-context", unless: "--dry-run",
		danger: call.ClusterDelete},
	{name: "eksctl kops", verbs: "delete cluster|nodegroup", danger: call.ClusterDelete},
	{name: "kubeadm", verbs: "reset", unless: "--dry-run", danger: call.ClusterDelete},

	{name: "terraform tofu terragrunt", verbs: "destroy", oneDash: true, danger: call.InfraDestroy},
	{name: "terragrunt", verbs: "run-all|run destroy", oneDash: true, danger: call.InfraDestroy},
	{name: "terraform tofu terragrunt", verbs: "apply", oneDash: true, when: "-destroy --destroy",
		danger: call.InfraDestroy},
	{name: "pulumi", verbs: "destroy|down", values: "-C -s --cwd --stack", unless: "--preview-only",
		danger: call.InfraDestroy},
	{name: "pulumi", verbs: "stack rm", when: "-f --force", danger: call.InfraDestroy},
	{name: "cdk aws-cdk cdktf", verbs: "destroy", values: awsValues, danger: call.InfraDestroy},
	{name: "serverless sls sst sam", verbs: "remove|delete", danger: call.InfraDestroy},
	{name: "aws", verbs: "s3 rm", values: awsValues, when: "--recursive", unless: "--dryrun", danger: call.CloudDelete},
	{name: "aws", verbs: "s3 rb", values: awsValues, danger: call.CloudDelete},
	{name: "aws", values: awsValues, unless: "--dry-run --generate-cli-skeleton", except: "help",
		verbs: "* terminate-instances|delete-stack|delete-bucket|delete-table|delete-cluster|delete-db-instance|" +
			"delete-db-cluster|delete-volume|delete-snapshot|delete-file-system|delete-hosted-zone|delete-user-pool|" +
			"delete-repository|schedule-key-deletion",
		danger: call.CloudDelete},
	{name: "gcloud az doctl", values: cloudValues, unless: "-h", except: "help", do: cloudDelete},
	{name: "az", verbs: "storage blob|file delete-batch", values: cloudValues, unless: "--dryrun",
		danger: call.CloudDelete},
	{name: "azd", verbs: "down", danger: call.InfraDestroy},
	{name: "bq", verbs: "rm", danger: call.CloudDelete},
	{name: "gsutil", verbs: "rb", danger: call.CloudDelete},
	{name: "gsutil", verbs: "rm", when: "-r -R", danger: call.CloudDelete},
	{name: "gcloud", verbs: "storage rm", when: "-r -R --recursive", danger: call.CloudDelete},
	{name: "rclone", verbs: "purge", unless: "-n --dry-run", danger: call.CloudDelete},
	{name: "fly flyctl", verbs: "apps|volumes|postgres destroy|delete", danger: call.CloudDelete},
	{name: "heroku", verbs: "apps:destroy|addons:destroy|pg:reset", danger: call.CloudDelete},
	{name: "gh glab", verbs: "repo delete", danger: call.CloudDelete},
}

// partitions lets fdisk go when its commands are known and none of them writes the table.
func partitions(c *cmd) {
	if c.name == "sfdisk" || !call.Known(c.stdin) || slices.Contains(strings.Fields(c.stdin), "w") {
		writesFirstOrHere(c)
	}
}

func parted(c *cmd) {
	if i := slices.IndexFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, "/") }); i >= 0 {
		c.write(call.Replace, c.args[i])
	}
}

// kubeDelete lets pods and jobs go, which their controllers bring back or no one misses.
func kubeDelete(c *cmd) {
	const holdsData = "ns namespace namespaces project pv persistentvolume persistentvolumes " +
		"pvc persistentvolumeclaim persistentvolumeclaims sts statefulset statefulsets " +
		"crd crds customresourcedefinition customresourcedefinitions node nodes"
	for i, operand := range c.operands {
		kinds, _, named := strings.Cut(strings.ToLower(operand), "/")
		for kind := range strings.SplitSeq(kinds, ",") {
			takesAll := c.Has("--all -A --all-namespaces") && !list.Has("po pod pods job jobs", kind)
			if (i == 0 || named) && (takesAll || list.Has(holdsData, kind)) {
				c.Destroy(call.ClusterDelete)
			}
		}
	}
}

// cloudDelete is for the tools whose verb follows a path of nouns.
func cloudDelete(c *cmd) {
	const holdsData = "projects instances clusters disks buckets databases repositories snapshots secrets " +
		"group vm aks disk account db server flexible-server keyvault acr cosmosdb webapp droplet cluster volume"
	if i := slices.Index(c.operands, "delete"); i > 0 && list.Has(holdsData, c.operands[i-1]) {
		c.Destroy(call.CloudDelete)
	}
}
