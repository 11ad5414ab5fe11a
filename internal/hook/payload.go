package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/text/transform"

	"loopguard/internal/sys/store"
)

const (
	maxPayload = 32 << 20
	// drainIdle is how long a host may be silent before the rest of a bad payload is given up on.
	drainIdle = 200 * time.Millisecond
)

// readPayload reads one JSON object, and does not wait for the end of the input: some hosts leave stdin open.
// The decoder refuses more than 10,000 levels of nesting, which keeps the later parsers from overflowing the stack.
func readPayload(stdin io.Reader) (string, error) {
	limited := &io.LimitedReader{R: stdin, N: maxPayload}
	var payload json.RawMessage
	err := json.NewDecoder(transform.NewReader(limited, store.Decoder())).Decode(&payload)
	switch {
	case err != nil && limited.N == 0:
		return "", errors.New("the input is larger than 32 MiB")
	case errors.Is(err, io.EOF):
		return "", errors.New("the input is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "", errors.New("the input is unfinished")
	case err != nil:
		return "", fmt.Errorf("the input is not valid JSON: %w", err)
	case payload[0] != '{':
		return "", errors.New("the input is not a JSON object")
	}
	return string(payload), nil
}

// drain reads what the host is still sending, since some hosts treat a broken pipe as a failed hook.
// It returns at the end of the input, or once the host has been silent for drainIdle.
func drain(stdin io.Reader) {
	progress := make(chan struct{}) // gets a value for each read, and is closed at the end
	go func() {
		defer func() {
			_ = recover() // the reply is out; nothing may change the exit status now
			close(progress)
		}()
		buf := make([]byte, 64<<10)
		for {
			if _, err := stdin.Read(buf); err != nil {
				return
			}
			progress <- struct{}{}
		}
	}()
	for open := true; open; {
		select {
		case _, open = <-progress:
		case <-time.After(drainIdle):
			return
		}
	}
}
