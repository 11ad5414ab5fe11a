package loop

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
)

// Of each step's output the log keeps the start and the end, so a noisy step cannot fill the disk.
const logStart, logEnd = 1 << 20, 64 << 10

// say tells the watcher and the log.
func (l *loop) say(text string) {
	l.watcher.Line(text)
	l.log(text)
}

// log is best effort, as is stepLog: the record, not the log, is what a run depends on.
func (l *loop) log(text string) {
	line := fmt.Appendf(nil, "== %s %s\n", time.Now().Format(time.TimeOnly), strings.TrimSpace(text))
	_ = store.Append(l.run.File(journal.LogFile), line)
}

// stepLog takes a step's stdout and stderr.
type stepLog struct {
	mu      sync.Mutex
	file    *os.File // nil if it could not be opened, which makes each write fail harmlessly
	written int
	last    byte
	end     child.Tail
}

func openStepLog(r *journal.Run) *stepLog {
	file, _ := store.OpenToAppend(r.File(journal.LogFile))
	return &stepLog{file: file, last: '\n', end: child.Tail{Limit: logEnd}}
}

func (s *stepLog) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := min(len(p), logStart-s.written)
	s.written += n
	if n > 0 {
		_, _ = s.file.Write(p[:n])
	}
	if len(p) > 0 {
		s.last = p[len(p)-1]
	}
	_, err := s.end.Write(p[n:])
	return len(p), err
}

func (s *stepLog) close() {
	text := s.end.String()
	if dropped := s.end.Dropped(); dropped > 0 {
		text = fmt.Sprintf("\n[%d bytes are left out]\n%s", dropped, text)
	}
	if s.last != '\n' {
		text += "\n"
	}
	_, _ = io.WriteString(s.file, text)
	s.file.Close()
}
