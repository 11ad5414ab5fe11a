package journal

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/runs"
)

// Order is what another process asks of a live run. It is left as a file, because a process in a sandbox may have no
// way to signal the run.
type Order struct {
	Verb Verb
	Item int // 0 for the whole run
}

// Verb is what an Order asks for.
type Verb string

// Only an item can be told to Drop, to Retry, or to Accept, which is a retry with a person's answer.
const (
	Stop   Verb = "stop"
	Retry  Verb = "retry"
	Accept Verb = "accept"
	Drop   Verb = "drop"
)

// file names the file that stands for the order, such as "stop" or "retry-3". The name is the whole message.
func (o Order) file() string {
	if o.Item == 0 {
		return string(o.Verb)
	}
	return string(o.Verb) + "-" + strconv.Itoa(o.Item)
}

// orderFolders returns the run's own folder, and the folder in the workspace that a sandboxed command can write to.
func (r *Run) orderFolders() [2]string { return [2]string{r.File(""), runs.InTree(r.Root).Run(r.ID)} }

// SendOrder leaves an order for the run: in the run's own folder or, if that cannot be written, in the workspace.
func (r *Run) SendOrder(o Order) error {
	if store.WriteFile(r.File(o.file()), []byte(o.Verb+"\n"), 0o600) == nil {
		return nil
	}
	if err := runs.Hide(r.Root); err != nil {
		return err
	}
	return store.WriteFile(filepath.Join(r.orderFolders()[1], o.file()), []byte(o.Verb+"\n"), 0o600)
}

// TakeOrders returns the orders that have come, and withdraws them.
func (r *Run) TakeOrders() (orders []Order) {
	for _, folder := range r.orderFolders() {
		entries, _ := os.ReadDir(folder) // without the folder there are none
		for _, entry := range entries {
			verb, item, _ := strings.Cut(entry.Name(), "-")
			o := Order{Verb: Verb(verb)}
			o.Item, _ = strconv.Atoi(item)
			isOrder := o.Verb == Stop || o.Verb == Retry || o.Verb == Accept || o.Verb == Drop
			if isOrder && os.Remove(filepath.Join(folder, o.file())) == nil {
				orders = append(orders, o)
			}
		}
	}
	return orders
}

// TakeStopRequest reports whether a run that is no backlog has been asked to stop, and withdraws the request. Stop is
// the only order that such a run gets.
func (r *Run) TakeStopRequest() bool { return len(r.TakeOrders()) > 0 }
