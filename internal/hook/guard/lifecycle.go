package guard

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/hook/advice"
	"loopguard/internal/sys/text"
)

const userToRunIt = "the user to run the command from a separate terminal."

// lifecycle denies stopping, restarting or killing what the agent runs in. Nothing overrides it.
func lifecycle(effects *call.Effects, role call.Role, system System, settings Settings) call.Verdict {
	for _, signal := range effects.Signals {
		if v := judgeSignal(signal, role, system); v.Decision != call.Pass {
			return v
		}
	}
	for _, service := range effects.Services {
		if v := judgeService(service, role, system, settings); v.Decision != call.Pass {
			return v
		}
	}
	return call.Verdict{}
}

// judgeSignal denies a signal that would reach the Hermes gateway or one of the caller's ancestors.
func judgeSignal(signal call.Signal, role call.Role, system System) call.Verdict {
	s, ok := newSelector(signal.Targets, system)
	if !ok {
		return call.Verdict{}
	}
	instead := "If you meant another process, kill it by its pid or by a pattern that matches it alone."
	if role == "" {
		instead += " Otherwise ask " + userToRunIt
	}
	if (signal.Later || system.Gateway().Inside) && s.selectsGateway() {
		return lifecycleDenial("lifecycle.gateway", signal.Later, "kill the Hermes gateway", instead)
	}
	if p, found := s.selectedAncestor(system); found {
		// The arguments are left out: they can hold secrets.
		what := fmt.Sprintf("kill %s (pid %d)", text.Clip(processField(p, call.ByProgram), 60), p.PID)
		return lifecycleDenial("lifecycle.process", signal.Later, what, instead)
	}
	return call.Verdict{}
}

// judgeService denies an operation that would stop the gateway, the machine or a protected service.
func judgeService(s call.Service, role call.Role, system System, settings Settings) call.Verdict {
	instead := advice.For(role, "Ask "+userToRunIt)
	gateway := system.Gateway()
	// A scheduled job runs inside the gateway wherever it was created, so even starting a gateway there replaces it.
	endsOwnGateway := s.Later || gateway.Inside && !s.Starts
	switch {
	case endsOwnGateway && gateway.isTargetOf(s):
		return lifecycleDenial("lifecycle.gateway", s.Later, "stop or restart the Hermes gateway", instead)
	case s.Starts || s.Manager == call.Hermes:
		return call.Verdict{}
	case s.Manager == call.Machine:
		return lifecycleDenial("lifecycle.machine", s.Later, "shut down or restart this machine", instead)
	}
	name, protected := protectedService(s, system, settings)
	if !protected {
		return call.Verdict{}
	}
	what := fmt.Sprintf("stop or restart %s (%s)", strings.TrimSuffix(name, ":"), s.Manager)
	return lifecycleDenial("lifecycle.service", s.Later, what, instead)
}

// protectedService returns the name of a service that the operation s would stop, if the caller runs in that service or
// the config lists it.
func protectedService(s call.Service, system System, settings Settings) (string, bool) {
	own := slices.DeleteFunc(system.OwnServices(), func(o call.Service) bool { return o.Manager != s.Manager })
	for _, service := range own {
		switch {
		case !namesService(s, service.Name):
		case isSystemd(s):
			return service.Name, true
		default: // other managers list one service, under its main name first
			return own[0].Name, true
		}
	}
	for _, name := range settings.Config().Lifecycle.Services {
		if namesServiceOfAnyManager(s, name) {
			return name, true
		}
	}
	return "", false
}

// namesServiceOfAnyManager is namesService for a service whose manager is not known. Stopping everything under a
// manager such as pm2 says nothing of that service, so "*" counts only for systemd.
func namesServiceOfAnyManager(s call.Service, name string) bool {
	return (s.Name != "*" || isSystemd(s)) && namesService(s, name)
}

func isSystemd(s call.Service) bool {
	return s.Manager == call.Systemd || s.Manager == call.SystemdUser
}

// namesService reports whether the name in the operation s, which may be a glob, matches the service called name.
func namesService(s call.Service, name string) bool {
	pattern, name := strings.ToLower(s.Name), strings.TrimSuffix(strings.ToLower(name), ".service")
	if pattern == name || pattern == name+".service" {
		return true
	}
	bare, _ := path.Match(pattern, name)
	full, _ := path.Match(pattern, name+".service")
	return bare || full && isSystemd(s)
}

// Gateway is what the environment says of the Hermes gateway.
type Gateway struct {
	Inside  bool   // the caller runs in the gateway
	Profile string // empty for the default one
}

// isTargetOf reports whether the operation s acts on the gateway of this profile.
func (g Gateway) isTargetOf(s call.Service) bool {
	suffix := ""
	if g.Profile != "" {
		suffix = "-" + g.Profile
	}
	if s.Manager == call.Hermes {
		return s.Name == "" || s.Name == "*" || strings.EqualFold(s.Name, cmp.Or(g.Profile, "default"))
	}
	if s.Manager == call.Launchd {
		return namesService(s, "ai.hermes.gateway"+suffix)
	}
	return s.Manager != call.Container && namesServiceOfAnyManager(s, "hermes-gateway"+suffix)
}

func lifecycleDenial(rule string, later bool, what, instead string) call.Verdict {
	subject, runs := "this command", "you run"
	if later {
		subject, runs = "this scheduled job", "the agent runs"
	}
	return deny(rule, fmt.Sprintf("%s would %s, which %s in. "+
		"An agent that ends its own host is resumed and does it again: a restart loop. "+
		"No option or approval overrides this. %s",
		subject, what, runs, instead))
}
