package hook

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/store"
)

const (
	maxPayload = 32 << 20
	maxDepth   = 1000
	// drainIdle is how long a host may be silent before the rest of a bad payload is given up on.
	drainIdle = 200 * time.Millisecond
)

var (
	errNotObject = errors.New("the input is not a JSON object")
	errTooLarge  = errors.New("the input is larger than 32 MiB")
	errTooDeep   = errors.New("the input is nested deeper than 1000 levels")
)

// readPayload reads one JSON object and no more: some hosts leave stdin open after it.
func readPayload(r io.Reader) (string, error) {
	var s scanner
	for buf := make([]byte, 0, 4096); ; {
		if len(buf) == cap(buf) {
			buf = slices.Grow(buf, len(buf))
		}
		n, readErr := r.Read(buf[len(buf):min(cap(buf), maxPayload+1)])
		used, err := s.scan(buf[len(buf) : len(buf)+n])
		buf = buf[:len(buf)+used]
		switch {
		case err != nil:
			return "", err
		case len(buf) > maxPayload:
			return "", errTooLarge
		case s.closed:
			return validObject(string(buf))
		case errors.Is(readErr, io.EOF) && s.depth == 0:
			return "", errors.New("the input is empty")
		case readErr != nil:
			return "", fmt.Errorf("the input is unfinished: %w", readErr)
		}
	}
}

func validObject(text string) (string, error) {
	text = text[strings.IndexByte(text, '{'):]
	if !gjson.Valid(text) {
		return "", errors.New("the input is not valid JSON")
	}
	return text, nil
}

// scanner finds where an object ends. It counts depth as it goes because
// gjson.Valid recurses, and a stack overflow cannot be recovered.
type scanner struct {
	depth                     int
	inString, escaped, closed bool
}

// scan returns how many bytes of data belong to the object.
func (s *scanner) scan(data []byte) (int, error) {
	for i, b := range data {
		switch {
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.escaped, s.inString = b == '\\', b != '"'
		case s.depth == 0 && b != '{':
			if strings.IndexByte(" \t\r\n"+store.BOM, b) < 0 {
				return i, errNotObject
			}
		case b == '"':
			s.inString = true
		case b == '{' || b == '[':
			s.depth++
			if s.depth > maxDepth {
				return i, errTooDeep
			}
		case b == '}' || b == ']':
			s.depth--
			if s.depth == 0 {
				s.closed = true
				return i + 1, nil
			}
		}
	}
	return len(data), nil
}

// drain reads what the host is still sending, since some hosts treat a broken pipe as a failed hook.
func drain(r io.Reader) {
	ended := make(chan bool)
	go func() {
		defer func() {
			_ = recover() // the reply is out; nothing may change the exit status now
			close(ended)
		}()
		for buf := make([]byte, 64<<10); ; ended <- false {
			if _, err := r.Read(buf); err != nil {
				return
			}
		}
	}()
	for open := true; open; {
		select {
		case _, open = <-ended:
		case <-time.After(drainIdle):
			return
		}
	}
}
