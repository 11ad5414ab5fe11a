package loop

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// Signalled is the cause of a session that a signal ended.
type Signalled struct{ Signal syscall.Signal }

func (s Signalled) Error() string { return "it was stopped (" + s.Signal.String() + ")" }

// SignalContext returns a context that INT, TERM, QUIT or HUP cancels, with Signalled as its cause.
func SignalContext() (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A closed pipe on stdout must not end the run. Notify is used because children would inherit signal.Ignore.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() { cancel(Signalled{(<-signals).(syscall.Signal)}) }()
	return ctx, cancel
}

// SignalOf is the signal that has ended ctx, or 0.
func SignalOf(ctx context.Context) syscall.Signal {
	cause, _ := errors.AsType[Signalled](context.Cause(ctx))
	return cause.Signal
}
