package program

import (
	"cmp"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	awsValues   = "--profile --region --output --endpoint-url --query"
	cloudValues = "-n -g --name --resource-group --subscription --project --zone --region --account --format"
	// cloudTools are the programs whose verb follows a series of nouns, as in "gcloud sql instances delete".
	cloudTools = "gcloud az doctl wrangler turso supabase neon neonctl pscale fly flyctl railway heroku firebase " +
		"vercel netlify atlas hcloud linode-cli scw upstash velero"
)

// cloudServices are the commands that delete infrastructure, hosted data or published packages.
var cloudServices = []row{
	{name: "terraform tofu terragrunt", verbs: "destroy", oneDash: true, danger: call.InfraDestroy},
	{name: "terragrunt", verbs: "run-all|run destroy", oneDash: true, danger: call.InfraDestroy},
	{name: "terraform tofu terragrunt", verbs: "apply", oneDash: true, when: "-destroy --destroy",
		danger: call.InfraDestroy},
	{name: "pulumi", verbs: "destroy|down", values: "-C -s --cwd --stack", unless: "--preview-only",
		danger: call.InfraDestroy},
	{name: "pulumi", verbs: "stack rm", when: "-f --force", danger: call.InfraDestroy},
	{name: "cdk aws-cdk cdktf", verbs: "destroy", values: awsValues, danger: call.InfraDestroy},
	{name: "serverless sls sst sam", verbs: "remove|delete", danger: call.InfraDestroy},
	{name: "aws", verbs: "s3 mb", values: awsValues, makes: kindBucket},
	{name: "aws", verbs: "s3 rm", values: awsValues, when: "--recursive", unless: "--dryrun", takes: kindBucket,
		danger: call.CloudDelete},
	{name: "aws", verbs: "s3 rb", values: awsValues, takes: kindBucket, danger: call.CloudDelete},
	{name: "aws", values: awsValues, unless: "--dry-run --generate-cli-skeleton", except: "help",
		verbs: "* terminate-instances|delete-stack|delete-bucket|delete-table|delete-cluster|delete-db-instance|" +
			"delete-db-cluster|delete-volume|delete-snapshot|delete-file-system|delete-hosted-zone|delete-user-pool|" +
			"delete-repository|schedule-key-deletion|delete-db-snapshot|delete-db-cluster-snapshot|delete-backup|" +
			"delete-db-instance-automated-backup|delete-backup-vault|delete-recovery-point|delete-cluster-snapshot|" +
			"delete-cache-cluster|delete-replication-group|delete-database|delete-keyspace",
		danger: call.CloudDelete},
	{name: cloudTools, values: cloudValues, unless: "-h --dry-run --local", except: "help", do: cloudCommand},
	{name: "az", verbs: "storage blob|file delete-batch", values: cloudValues, unless: "--dryrun",
		danger: call.CloudDelete},
	{name: "azd", verbs: "down", danger: call.InfraDestroy},
	{name: "bq", verbs: "rm", danger: call.CloudDelete},
	{name: "gsutil", verbs: "rb", danger: call.CloudDelete},
	{name: "gsutil", verbs: "rm", when: "-r -R", danger: call.CloudDelete},
	{name: "gcloud", verbs: "storage rm", when: "-r -R --recursive", danger: call.CloudDelete},
	{name: "rclone", verbs: "purge", unless: "-n --dry-run", danger: call.CloudDelete},
	{name: "fly flyctl railway", verbs: "destroy|delete", danger: call.CloudDelete},
	{name: "heroku", verbs: "pg:reset", danger: call.CloudDelete},
	{name: "firebase", verbs: "firestore:delete", when: "-r --recursive --all-collections", danger: call.CloudDelete},
	{name: "firebase", verbs: "database:remove /", danger: call.CloudDelete},
	{name: "mc mcli s3cmd", verbs: "rb", danger: call.CloudDelete},
	{name: "mc mcli s3cmd", verbs: "rm|del", when: "-r --recursive", unless: "--dry-run --fake",
		danger: call.CloudDelete},
	{name: "borg", verbs: "delete", unless: "-n --dry-run --cache-only", danger: call.CloudDelete},
	{name: "gh glab", verbs: "repo delete", danger: call.CloudDelete},

	{name: "npm pnpm", verbs: "unpublish", values: npmValues, unless: "--dry-run", danger: call.Unpublish},
	{name: "cargo gem", verbs: "yank", unless: "--undo", danger: call.Unpublish},
	{name: "dotnet", verbs: "nuget delete", danger: call.Unpublish},
}

// cloudCommand records the deletion of a cloud resource that holds data, unless the same call created it or it is a
// test's database. It reads "sql instances delete NAME" and "pg:backups:delete NAME" alike.
func cloudCommand(c *cmd) {
	const (
		databases = "db database databases d1"
		holdsData = databases + " project projects instance instances cluster clusters disk disks volume volumes " +
			"bucket buckets container share namespace snapshot snapshots backup backups repositories secrets " +
			"group vm aks account server flexible-server keyvault acr cosmosdb webapp droplet " +
			"apps addons sites postgres redis"
	)
	words := append(strings.Split(list.First(c.operands), ":"), list.From(c.operands, 1)...)
	words = list.Until(words, "run ssh") // the rest is another command
	nouns := list.Until(words, "create delete destroy rm")
	verb, noun := list.At(words, len(nouns)), list.Last(nouns)
	name := cmp.Or(c.Value("-n --name"), list.At(words, len(nouns)+1))
	k := kind(c.name + " " + strings.Join(nouns, " "))
	switch {
	case verb == "" || !list.Has(holdsData, noun):
	case verb == "create":
		c.noteCreated(k, name)
	case c.isDisposable(k, name), list.Has(databases, noun) && c.isForTests(name):
	default:
		c.Destroy(call.CloudDelete)
	}
}
