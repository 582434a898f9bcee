package tape

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

const defaultLimit = 32 << 20

var errFull = errors.New("it has outgrown the memory that the page gives it")

// Memory keeps the replay of a client's latest run, for a page that has no files. The zero value is ready.
type Memory struct {
	// Limit is the size in bytes at which a replay is cut off. The default is 32 MiB.
	Limit  int
	latest atomic.Pointer[buffer]
}

// Open begins a replay in place of the last.
func (m *Memory) Open() (io.WriteCloser, error) {
	b := &buffer{limit: cmp.Or(m.Limit, defaultLimit)}
	m.latest.Store(b)
	return b, nil
}

// Forget drops the replay.
func (m *Memory) Forget() { m.latest.Store(nil) }

// Bytes returns the replay, or nil. In mid-run it is cut off, up to a second behind.
func (m *Memory) Bytes() []byte {
	b := m.latest.Load()
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return bytes.Clone(b.data)
}

// buffer is one run's replay. The client writes to it in the background.
type buffer struct {
	limit int
	mu    sync.Mutex
	data  []byte
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.data)+len(data) > b.limit {
		return 0, errFull
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

func (*buffer) Close() error { return nil }
