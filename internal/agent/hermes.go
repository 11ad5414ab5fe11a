package agent

import "loopguard/internal/host"

// Hermes can be given no hook for one run, so an installed one has to serve. It prints only its answer.
var hermesDriver = driver{
	Host:      host.Named("hermes"),
	TakesHook: true, ShellOrNone: true,
	LoginFix: "run hermes model, or correct the API key of its provider",

	always:    []string{"chat", "-Q"},
	writer:    hermesWriter,
	reader:    hermesReader,
	last:      hermesPrompt,
	offFlags:  []string{"--safe-mode", "--ignore-user-config", "--profile", "-p"},
	installed: func(host.Site) (string, bool) { return host.AcceptedHermesHook(), true },
}

func hermesWriter(l *launch) {
	if !l.Shell {
		l.add("--toolsets", "file,todo")
	}
	if l.Binary != "" {
		l.set(host.TraceVariable, string(host.TraceIn(l.Private)))
	}
}

// hermesReader has the tools that read files only with the hook, since those that write come in the same set.
func hermesReader(l *launch) {
	if host.AcceptedHermesHook() != "" && l.HooksOff() == "" {
		l.add("--toolsets", "file")
	} else {
		l.add("--toolsets", "todo")
	}
}

func hermesPrompt(l *launch) {
	const longestArgument = 100 << 10
	l.set("TERMINAL_CWD", l.Dir) // the gateway's may have been handed down
	if len(l.Prompt) > longestArgument {
		l.add("--query-file", "-") // which older builds lack
	} else {
		l.add("-q", l.Prompt)
	}
}
