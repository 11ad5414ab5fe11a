package agent

import "loopguard/internal/host"

// hermesDriver relies on an installed hook, since Hermes can be given none for one run. Hermes prints only its answer.
var hermesDriver = driver{
	Host:      host.Named("hermes"),
	takesHook: true, shellOrNone: true,
	loginFix: "run hermes model, or correct the API key of its provider",

	args:              []string{"chat", "-Q"},
	setUpWriter:       hermesWriter,
	setUpReader:       hermesReader,
	setUpLast:         hermesPrompt,
	hookOffFlags:      []string{"--safe-mode", "--ignore-user-config", "--profile", "-p"},
	findInstalledHook: func(host.Site) (string, bool) { return host.AcceptedHermesHook(), true },
}

// hermesWriter takes away the shell by naming the other sets of tools, and tells the installed hook of the trace.
func hermesWriter(l *launch) {
	if !l.hasShell {
		l.addArgs("--toolsets", "file,todo")
	}
	if l.binary != "" {
		l.setEnv(host.TraceVariable, string(host.TraceIn(l.privateDir)))
	}
}

// hermesReader gives a reviewer the file tools only if the hook is on, because the same set has the tools that write.
func hermesReader(l *launch) {
	if host.AcceptedHermesHook() != "" && l.HooksOff() == "" {
		l.addArgs("--toolsets", "file")
	} else {
		l.addArgs("--toolsets", "todo")
	}
}

// hermesPrompt passes the prompt as an argument, or on stdin if it is too long for one.
func hermesPrompt(l *launch) {
	const longestArgument = 100 << 10
	// This process may have inherited the gateway's value.
	l.setEnv("TERMINAL_CWD", l.Dir)
	if len(l.prompt) > longestArgument {
		l.addArgs("--query-file", "-") // which older builds lack
	} else {
		l.addArgs("-q", l.prompt)
	}
}
