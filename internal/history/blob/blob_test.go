package blob_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"loopguard/internal/history/blob"
	"loopguard/test/kit"
)

func read(t *testing.T, s blob.Store, wanted blob.Wanted) (text string, err error) {
	err = s.Each(t.Context(), []blob.Wanted{wanted}, func(_ int, content io.Reader) error {
		data, err := io.ReadAll(content)
		text = string(data)
		return err
	})[0]
	return text, err
}

func TestAContentHasGitsNameAndComesBackWhole(t *testing.T) {
	w := kit.InProcess(t)
	s := blob.Store(w.Path("~/blobs"))
	for _, text := range []string{"", "small", strings.Repeat("large", blob.Small)} {
		id, size, err := s.NewWriter(1<<40).PutFile(t.Context(), w.Write("f", text))
		kit.Check(t, err)
		got, err := read(t, s, blob.Wanted{ID: id, Size: size})
		if err != nil || got != text || id.String()+"\n" != w.Git("hash-object", "f") {
			t.Errorf("%d bytes came back as %d, named %s: %v", len(text), len(got), id, err)
		}
	}
}

func TestADamagedCopyIsNeverGivenBackButGitsIs(t *testing.T) {
	w := kit.InProcess(t)
	w.Shell("git init -q; printf content >f; git add f")
	s := blob.Store(w.Path("~/blobs"))
	id, err := s.NewWriter(1 << 40).Put([]byte("content"))
	kit.Check(t, err)
	other, err := s.NewWriter(1 << 40).Put([]byte("another"))
	kit.Check(t, err)
	whole := w.Read(s.Path(id))
	for _, damaged := range []string{"", whole[:len(whole)/2], strings.Replace(whole, "content", "contend", 1), w.Read(s.Path(other))} {
		w.Write(s.Path(id), damaged)
		if _, err := read(t, s, blob.Wanted{ID: id, Size: 7}); !errors.Is(err, blob.ErrDamaged) {
			t.Errorf("%q gave %v", damaged, err)
		}
		if text, err := read(t, s, blob.Wanted{ID: id, Size: 7, GitDir: w.Path(".git")}); text != "content" || err != nil {
			t.Errorf("git gave %q, %v", text, err)
		}
	}
}

func TestOnlySmallContentsMayUseTheReserve(t *testing.T) {
	s := blob.Store(t.TempDir())
	w, large := s.NewWriter(400e6), make([]byte, blob.Small+1)
	if _, err := w.Put(large); !errors.Is(err, blob.ErrDiskFull) || len(slices.Collect(s.Files())) > 0 {
		t.Errorf("a large content gave %v", err)
	}
	_, err := w.Put(large[1:])
	kit.Check(t, err)
	w.UseReserve()
	_, err = w.Put(large)
	kit.Check(t, err)
}
