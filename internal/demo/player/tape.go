package player

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo/scene"
)

// maxTape is the size in bytes at which a recording is cut off.
const maxTape = 32 << 20

var errTapeFull = errors.New("it has outgrown the memory that the page gives it")

// recorder keeps the replay of the seat's latest run. The client writes to it in
// the background.
type recorder struct {
	limit  int
	latest atomic.Pointer[tape]
}

func (r *recorder) open() (io.WriteCloser, error) {
	t := &tape{limit: r.limit}
	r.latest.Store(t)
	return t, nil
}

// tape is one run's replay.
type tape struct {
	limit int
	mu    sync.Mutex
	data  []byte
}

func (t *tape) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.data)+len(data) > t.limit {
		return 0, errTapeFull
	}
	t.data = append(t.data, data...)
	return len(data), nil
}

func (*tape) Close() error { return nil }

// Recording returns the replay of the seat's latest run, or nil. In mid-run it is
// cut off, up to a second behind.
func (p *Player) Recording() []byte {
	t := p.recorder.latest.Load()
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return bytes.Clone(t.data)
}

// DesyncFile returns the file of the desync that ended the seat, or nil.
func (p *Player) DesyncFile() []byte { return p.seat.desyncFile }

// explain adds to a failure what can be saved of its run.
func (p *Player) explain(failed coop.Failed) *scene.Failure {
	failure := scene.Explain(failed)
	if p.seat.listed {
		failure = scene.ExplainListed(failed)
	}
	failure.Recorded = len(p.Recording()) > 0
	if d := failed.Desync; d != nil {
		failure.Report, p.seat.desyncFile = d.String(), d.File
	}
	return &failure
}
