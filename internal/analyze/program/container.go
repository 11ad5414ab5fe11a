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
	kubeValues = "-n -l -f -k -o -c --namespace --context --kubeconfig --cluster " +
		"--selector --filename --output --container --grace-period --timeout"
	composeValues = "-f -p --file --project-name --profile --env-file --project-directory"
	helmValues    = kubeValues + " --kube-context --set --values --version"
	// someContainers are the options with which "docker ps" lists only some of the containers.
	someContainers = "-f --filter -l --latest -n --last"
)

// containerTools delete containers, volumes and what a cluster holds.
var containerTools = []row{
	{name: "docker podman", verbs: "volume rm|remove|prune", values: dockerValues, takes: kindVolume,
		danger: call.VolumeDelete},
	{name: "docker podman", verbs: "system prune", values: dockerValues, when: "--volumes", danger: call.VolumeDelete},
	{name: "docker podman", verbs: "compose down", values: composeValues, when: "-v --volumes", unless: "--dry-run",
		do: composeDown},
	{name: "docker-compose podman-compose", verbs: "down", values: composeValues, when: "-v --volumes",
		unless: "--dry-run", do: composeDown},
	{name: "podman", verbs: "system reset", danger: call.VolumeDelete},
	{name: "docker podman", verbs: "ps", unless: someContainers, do: listsContainers},
	{name: "docker podman", verbs: "container ls|list|ps", unless: someContainers, do: listsContainers},
	{name: "docker podman", verbs: "rm", values: dockerValues, unless: "--filter", do: removesContainers},
	{name: "docker podman", verbs: "container rm|remove", values: dockerValues, unless: "--filter",
		do: removesContainers},

	{name: "kubectl oc", verbs: "create ns|namespace", values: kubeValues, unless: "--dry-run", makes: kindNamespace},
	{name: "helm", verbs: "install", values: helmValues, unless: "--dry-run", makes: kindRelease},
	{name: "kubectl oc", verbs: "delete", values: kubeValues, unless: "--dry-run", do: kubeDelete},
	{name: "helm", verbs: "uninstall|delete|del|un", values: helmValues, unless: "--dry-run", takes: kindRelease,
		danger: call.ClusterDelete},
	{name: "eksctl kops", verbs: "delete cluster|nodegroup", danger: call.ClusterDelete},
	{name: "kubeadm", verbs: "reset", unless: "--dry-run", danger: call.ClusterDelete},
}

// composeDown records the loss of a project's volumes, unless the project's name or all its compose files are named
// for tests.
func composeDown(c *cmd) {
	project := cmp.Or(c.Value("-p --project-name"), c.variable("COMPOSE_PROJECT_NAME"))
	var files []string
	for _, file := range c.All("-f --file") {
		files = append(files, path.Base(file))
	}
	if !c.isForTests(project) && !c.areDisposable(kindVolume, files) {
		c.Destroy(call.VolumeDelete)
	}
}

func listsContainers(c *cmd) { c.Out = asLines(c.tag(origin{containers: true})) }

// removesContainers records a danger only if every container is removed, as by "docker rm $(docker ps -aq)", since
// that takes other projects' containers too.
func removesContainers(c *cmd) {
	isAll := func(operand string) bool { return c.originOf(operand).containers }
	if c.Has("-a --all") || slices.ContainsFunc(c.operands, isAll) {
		c.Destroy(call.ContainersRemove)
	}
}

// kubeDelete records the deletion of a kind of resource that holds data, or of every resource of a kind. Pods and
// jobs are exempt: their controllers bring them back, or no one misses them.
func kubeDelete(c *cmd) {
	const holdsData = "ns namespace namespaces project pv persistentvolume persistentvolumes " +
		"pvc persistentvolumeclaim persistentvolumeclaims sts statefulset statefulsets " +
		"crd crds customresourcedefinition customresourcedefinitions node nodes"
	if c.deletesOwnNamespace() {
		return
	}
	for i, operand := range c.operands {
		// Kinds are named by the first operand, as in "pvc,sts NAME", or before a slash, as in "pvc/NAME".
		kinds, _, hasSlash := strings.Cut(strings.ToLower(operand), "/")
		for k := range strings.SplitSeq(kinds, ",") {
			matchesAll := c.Has("--all -A --all-namespaces") && !list.Has("po pod pods job jobs", k)
			if (i == 0 || hasSlash) && (matchesAll || list.Has(holdsData, k)) {
				c.Destroy(call.ClusterDelete)
			}
		}
	}
}

// deletesOwnNamespace reports whether kubectl deletes only namespaces that this call made, or resources inside such
// a namespace.
func (c *cmd) deletesOwnNamespace() bool {
	names := strings.Fields(strings.ReplaceAll(strings.Join(c.operands, " "), "/", " "))
	if list.Has("ns namespace namespaces", list.First(names)) {
		return c.areDisposable(kindNamespace, names[1:])
	}
	isWithin := list.Has("all pvc sts statefulset deploy deployment", list.First(names))
	return isWithin && !c.Has("-A --all-namespaces") && c.isDisposable(kindNamespace, c.Value("-n --namespace"))
}
