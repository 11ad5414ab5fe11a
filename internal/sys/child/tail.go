package child

// Tail is a writer that keeps only the end of what it is given.
type Tail struct {
	Limit int
	data  []byte
	total int64
}

func (t *Tail) Write(p []byte) (int, error) {
	t.total += int64(len(p))
	t.data = append(t.data, p[max(0, len(p)-t.Limit):]...)
	if len(t.data) > 2*t.Limit {
		t.data = t.data[:copy(t.data, t.data[len(t.data)-t.Limit:])]
	}
	return len(p), nil
}

// String is the last Limit bytes.
func (t *Tail) String() string { return string(t.data[max(0, len(t.data)-t.Limit):]) }

// Dropped returns how many bytes were written before those that String returns.
func (t *Tail) Dropped() int64 { return max(0, t.total-int64(t.Limit)) }
