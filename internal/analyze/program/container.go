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
	// someContainers are the options with which ps lists only some.
	someContainers = "-f --filter -l --latest -n --last"
)

// containerTools delete containers, volumes and what a cluster holds.
var containerTools = []row{
	{name: "docker podman", verbs: "volume rm|remove|prune", values: dockerValues, takes: aVolume,
		danger: call.VolumeDelete},
	{name: "docker podman", verbs: "volume create", values: dockerValues + " -d -o --driver --opt --label",
		makes: aVolume},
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

	{name: "kubectl oc", verbs: "create ns|namespace", values: kubeValues, unless: "--dry-run", makes: aNamespace},
	{name: "helm", verbs: "install", values: helmValues, unless: "--dry-run", makes: aRelease},
	{name: "kubectl oc", verbs: "delete", values: kubeValues, unless: "--dry-run", do: kubeDelete},
	{name: "helm", verbs: "uninstall|delete|del|un", values: helmValues, unless: "--dry-run", takes: aRelease,
		danger: call.ClusterDelete},
	{name: "eksctl kops", verbs: "delete cluster|nodegroup", danger: call.ClusterDelete},
	{name: "kubeadm", verbs: "reset", unless: "--dry-run", danger: call.ClusterDelete},
}

// composeDown lets the volumes of a test's own project, or of its own file, go.
func composeDown(c *cmd) {
	project := cmp.Or(c.Value("-p --project-name"), c.variable("COMPOSE_PROJECT_NAME"))
	var files []string
	for _, file := range c.all("-f --file") {
		files = append(files, path.Base(file))
	}
	if !isTestName(project) && !c.areDisposable(aVolume, files) {
		c.Destroy(call.VolumeDelete)
	}
}

func listsContainers(c *cmd) { c.Out = printed(c.tag(origin{containers: true})) }

// removesContainers lets those go that are picked by name or by a filter. The rest are other projects' too.
func removesContainers(c *cmd) {
	isAll := func(operand string) bool { return c.originOf(operand).containers }
	if c.Has("-a --all") || slices.ContainsFunc(c.operands, isAll) {
		c.Destroy(call.ContainersRemove)
	}
}

// kubeDelete lets pods and jobs go, which their controllers bring back or no one misses.
func kubeDelete(c *cmd) {
	const holdsData = "ns namespace namespaces project pv persistentvolume persistentvolumes " +
		"pvc persistentvolumeclaim persistentvolumeclaims sts statefulset statefulsets " +
		"crd crds customresourcedefinition customresourcedefinitions node nodes"
	if c.deletesOwnNamespace() {
		return
	}
	for i, operand := range c.operands {
		kinds, _, named := strings.Cut(strings.ToLower(operand), "/")
		for k := range strings.SplitSeq(kinds, ",") {
			takesAll := c.Has("--all -A --all-namespaces") && !list.Has("po pod pods job jobs", k)
			if (i == 0 || named) && (takesAll || list.Has(holdsData, k)) {
				c.Destroy(call.ClusterDelete)
			}
		}
	}
}

// deletesOwnNamespace reports whether kubectl deletes only namespaces that this call made, or what one holds.
func (c *cmd) deletesOwnNamespace() bool {
	names := strings.Fields(strings.ReplaceAll(strings.Join(c.operands, " "), "/", " "))
	if list.Has("ns namespace namespaces", list.First(names)) {
		return c.areDisposable(aNamespace, names[1:])
	}
	isWithin := list.Has("all pvc sts statefulset deploy deployment", list.First(names))
	return isWithin && !c.Has("-A --all-namespaces") && c.isDisposable(aNamespace, c.Value("-n --namespace"))
}
