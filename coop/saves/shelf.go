package saves

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/coopkit/coopkit/replay"
)

// nameLayout is the time of a save in UTC, in a form that sorts and that any file system takes.
const nameLayout = "2006-01-02T15-04-05.000.save"

// Shelf keeps the last few saves of one world. It is safe for concurrent use.
type Shelf struct {
	storage storage
	keep    int
	// putting is held for the whole of a Put.
	putting sync.Mutex
}

// storage is named blobs. Its writes are atomic and durable.
type storage interface {
	list() ([]string, error)
	open(name string) (io.ReadCloser, error)
	write(name string, data []byte) error
	remove(name string) error
}

func newShelf(s storage, keep int) *Shelf { return &Shelf{storage: s, keep: max(1, keep)} }

// Put adds a save, and only then removes the oldest. It leaves other files alone.
func (s *Shelf) Put(save []byte) error {
	s.putting.Lock()
	defer s.putting.Unlock()
	names, err := s.Names()
	if err != nil {
		return err
	}
	if err := s.storage.write(nameAfter(names), save); err != nil {
		return err
	}
	for _, old := range names[min(len(names), s.keep-1):] {
		_ = s.storage.remove(old) // or else the next Put does
	}
	return nil
}

// nameAfter returns a name that is newer than all, even if the clock has been set back.
func nameAfter(names []string) string {
	at := time.Now().UTC()
	if len(names) > 0 {
		newest, _ := time.Parse(nameLayout, names[0]) // Names has checked it
		if next := newest.Add(time.Millisecond); at.Before(next) {
			at = next
		}
	}
	return at.Format(nameLayout)
}

// Names lists the saves, the newest first. Each is the time of its save, as "2026-03-14T09-26-53.589.save".
func (s *Shelf) Names() ([]string, error) {
	names, err := s.storage.list()
	names = slices.DeleteFunc(names, func(name string) bool {
		at, err := time.Parse(nameLayout, name)
		return err != nil || at.Format(nameLayout) != name
	})
	slices.Sort(names)
	slices.Reverse(names)
	return names, err
}

// Read reads one of [Shelf.Names]. The error is the storage's, or as that of [replay.Read].
func (s *Shelf) Read(name string) (*replay.Replay, error) {
	file, err := s.storage.open(name)
	if err != nil {
		return nil, err
	}
	return read(name, file)
}

// Newest returns nil if the shelf is empty. One that cannot be read is an error, since to go
// on from an older one would lose what lies between without a word.
func (s *Shelf) Newest() (*replay.Replay, error) {
	names, err := s.Names()
	if err != nil || len(names) == 0 {
		return nil, err
	}
	return s.Read(names[0])
}

func read(name string, file io.ReadCloser) (*replay.Replay, error) {
	defer file.Close() //nolint:errcheck // it was only read
	save, err := replay.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return save, nil
}
