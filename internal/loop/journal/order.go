package journal

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/runs"
)

// Order is what another process asks of a live run, by a file: it may have no way to signal it.
type Order struct {
	Verb Verb
	Item int // 0 for the whole run
}

// Verb is what an Order asks for.
type Verb string

// Only an item can be told to Retry.
const (
	Stop  Verb = "stop"
	Retry Verb = "retry"
)

func (o Order) file() string {
	if o.Item == 0 {
		return string(o.Verb)
	}
	return string(o.Verb) + "-" + strconv.Itoa(o.Item)
}

// folders are the run's own, and the one for a command that can write only to the workspace.
func (r *Run) folders() [2]string { return [2]string{r.File(""), runs.InTree(r.Root).Run(r.ID)} }

// Give leaves an order for the run.
func (r *Run) Give(o Order) error {
	if store.WriteFile(r.File(o.file()), []byte(o.Verb+"\n"), 0o600) == nil {
		return nil
	}
	if err := runs.Hide(r.Root); err != nil {
		return err
	}
	return store.WriteFile(filepath.Join(r.folders()[1], o.file()), []byte(o.Verb+"\n"), 0o600)
}

// TakeOrders returns the orders that have come, and withdraws them.
func (r *Run) TakeOrders() (orders []Order) {
	for _, folder := range r.folders() {
		entries, _ := os.ReadDir(folder) // without the folder there are none
		for _, entry := range entries {
			verb, item, _ := strings.Cut(entry.Name(), "-")
			o := Order{Verb: Verb(verb)}
			o.Item, _ = strconv.Atoi(item)
			if (o.Verb == Stop || o.Verb == Retry) && os.Remove(filepath.Join(folder, o.file())) == nil {
				orders = append(orders, o)
			}
		}
	}
	return orders
}

// TakeStopRequest is TakeOrders for a run that has no items.
func (r *Run) TakeStopRequest() bool { return len(r.TakeOrders()) > 0 }
