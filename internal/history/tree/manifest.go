package tree

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"loopguard/internal/history/blob"
	"loopguard/internal/sys/hint"
)

// ErrMissing means that a checkpoint can no longer be read.
var ErrMissing = hint.Add(errors.New("the checkpoint is missing: it has expired, or was forgotten or damaged"),
	"the files are as they were left; loopguard history lists what is still kept")

// child is one name in a folder. A manifest is a folder's children in the order of their names.
type child struct {
	name string
	Node
}

// isSafe reports whether a restore may write the child. A history in the workspace may have come with a clone, so no
// name in it may lead out of its folder, or into a repository's hooks.
func (c child) isSafe() bool {
	if c.name == ".git" {
		return c.Kind.IsLeftOut()
	}
	hasSeparator := strings.ContainsAny(c.name, "/"+string(filepath.Separator))
	return c.name != "" && c.name != "." && c.name != ".." && !hasSeparator
}

// The flags of a stored node.
const (
	flagIgnored = 1 << iota
	flagMovedIn
	flagHoldsIgnored
	flagTracked
)

func flagIf(isSet bool, flag uint64) uint64 {
	if isSet {
		return flag
	}
	return 0
}

// appendChild writes a child as its name, kind, flags, mode, size, content and identity. A folder's visible
// digest follows. Numbers are varints, and each text has its length before it.
func appendChild(data []byte, c child) []byte {
	flags := flagIf(c.Ignored, flagIgnored) | flagIf(c.MovedIn, flagMovedIn) |
		flagIf(c.holdsIgnored, flagHoldsIgnored) | flagIf(c.tracked, flagTracked)
	data = appendText(data, c.name)
	data = appendNumbers(data, uint64(c.Kind), flags, uint64(c.Mode), uint64(c.Size))
	data = append(data, c.Content[:]...)
	data = appendText(data, c.Identity)
	if c.Kind == Folder {
		data = append(data, c.visible[:]...)
	}
	return data
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

func appendNumbers(data []byte, numbers ...uint64) []byte {
	for _, number := range numbers {
		data = binary.AppendUvarint(data, number)
	}
	return data
}

// decoder reads what the append functions write. Once it has failed, it has nothing more and yields zeros.
type decoder struct {
	rest      []byte
	hasFailed bool
}

func (d *decoder) hasMore() bool { return len(d.rest) > 0 }

func (d *decoder) number() uint64 {
	number, length := binary.Uvarint(d.rest)
	if length <= 0 {
		*d = decoder{hasFailed: true}
		return 0
	}
	d.rest = d.rest[length:]
	return number
}

func (d *decoder) take(length uint64) []byte {
	if length > uint64(len(d.rest)) {
		*d = decoder{hasFailed: true}
		return nil
	}
	taken := d.rest[:length]
	d.rest = d.rest[length:]
	return taken
}

func (d *decoder) text() []byte { return d.take(d.number()) }

func (d *decoder) id() (id blob.ID) {
	copy(id[:], d.take(uint64(len(id))))
	return id
}

// node reads what follows a child's name.
func (d *decoder) node() (n Node) {
	n.Kind = Kind(d.number())
	flags := d.number()
	n.Ignored = flags&flagIgnored != 0
	n.MovedIn = flags&flagMovedIn != 0
	n.holdsIgnored = flags&flagHoldsIgnored != 0
	n.tracked = flags&flagTracked != 0
	n.Mode = fs.FileMode(d.number())
	n.Size = int64(d.number())
	n.Content = d.id()
	n.Identity = string(d.text())
	if n.Kind == Folder {
		n.visible = d.id()
	}
	return n
}

// readManifest returns a folder's children. The zero ID stands for a folder with none.
func readManifest(blobs blob.Store, id blob.ID) ([]child, error) {
	if id.IsZero() {
		return nil, nil
	}
	data, err := blobs.Read(id)
	if errors.Is(err, blob.ErrGone) || errors.Is(err, blob.ErrDamaged) {
		return nil, ErrMissing
	}
	var children []child
	for d := (decoder{rest: data}); d.hasMore(); {
		c := child{name: string(d.text()), Node: d.node()}
		if d.hasFailed || !c.isSafe() {
			return nil, ErrMissing
		}
		children = append(children, c)
	}
	return children, err
}

// manifest builds a folder's manifest from its children, which are added in the order of their names.
type manifest struct {
	data         []byte
	visible      []byte
	holdsIgnored bool
}

// manifests holds those that a scan has finished with, so that their buffers are used again.
var manifests sync.Pool

func newManifest() *manifest {
	m, ok := manifests.Get().(*manifest)
	if !ok {
		return &manifest{}
	}
	*m = manifest{data: m.data[:0], visible: m.visible[:0]}
	return m
}

func (m *manifest) add(c child) {
	m.data = appendChild(m.data, c)
	m.holdsIgnored = m.holdsIgnored || c.holdsIgnored || c.Ignored && c.Kind == File
	seen := c.visible
	if c.isFileToGit() && !c.Ignored {
		seen = c.Content
	}
	if !seen.IsZero() {
		m.visible = appendText(m.visible, c.name)
		m.visible = appendNumbers(m.visible, uint64(c.Kind), flagIf(c.IsExecutable(), 1))
		m.visible = append(m.visible, seen[:]...)
	}
}

// store makes folder name the manifest. It is written unless folder named it already.
func (m *manifest) store(w *blob.Writer, folder *Node) (err error) {
	folder.holdsIgnored = m.holdsIgnored
	folder.visible = blob.ID{}
	if len(m.visible) > 0 {
		folder.visible = blob.Of(m.visible)
	}
	if blob.Of(m.data) != folder.Content {
		folder.Content, err = w.Put(m.data)
	}
	return err
}

func checkpointOf(top Node) Checkpoint {
	return Checkpoint{Root: top.Content, Name: Name(top.visible.String())}
}
