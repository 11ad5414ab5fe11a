package hook

import (
	"os"
	"path"
	"strings"

	"loopguard/internal/call"
)

// OwnServices lists the services that this process runs in, going by its control group and its environment.
func (*system) OwnServices() []call.Service {
	cgroups, _ := os.ReadFile("/proc/self/cgroup") // only Linux has it
	return services(string(cgroups), os.Getenv)
}

// services lists the services that a process is part of, under every name by which a command could stop them. An empty
// name stands for a command that names none, and so means the current one.
func services(cgroups string, getenv func(string) string) []call.Service {
	found := systemdUnits(cgroups)
	add := func(manager call.Manager, names ...string) {
		for _, name := range names {
			found = append(found, call.Service{Manager: manager, Name: name})
		}
	}
	if label := getenv("XPC_SERVICE_NAME"); label != "" && label != "0" {
		add(call.Launchd, label)
	}
	if id := getenv("pm_id"); id != "" {
		add(call.PM2, getenv("name"), id)
	}
	if name := getenv("SUPERVISOR_PROCESS_NAME"); name != "" {
		add(call.Supervisor, name, getenv("SUPERVISOR_GROUP_NAME")+":"+name)
	}
	if id := getenv("XDG_SESSION_ID"); id != "" {
		add(call.Login, id, "self", "")
	}
	if session := getenv("STY"); session != "" {
		pid, name, _ := strings.Cut(session, ".")
		add(call.Screen, session, name, pid, "")
	}
	// TMUX is "socket,pid,session". Without -L or -S, tmux talks to that same server.
	if parts := strings.Split(getenv("TMUX"), ","); len(parts) == 3 {
		for _, server := range []string{path.Base(parts[0]), ""} {
			add(call.Tmux, server+":", server+":$"+parts[2], server+":"+getenv("TMUX_PANE"))
		}
	}
	return found
}

// systemdUnits lists the units in a control group's path, such as /user.slice/user@1000.service/app.slice/bot.service.
func systemdUnits(cgroups string) []call.Service {
	var found []call.Service
	for line := range strings.Lines(cgroups) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		// A line is ID:CONTROLLERS:PATH. The line of cgroup v2 has no controllers.
		isSystemds := len(fields) == 3 && (fields[1] == "" || fields[1] == "name=systemd")
		if !isSystemds {
			continue
		}
		manager := call.Systemd
		for unit := range strings.SplitSeq(fields[2], "/") {
			if ext := path.Ext(unit); ext == ".service" || ext == ".scope" || ext == ".slice" {
				found = append(found, call.Service{Manager: manager, Name: unit})
			}
			if strings.HasPrefix(unit, "user@") {
				manager = call.SystemdUser
			}
		}
	}
	return found
}
