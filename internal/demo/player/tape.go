package player

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo/scene"
)

// maxTape is the size in bytes at which a recording is cut off.
const maxTape = 32 << 20

var errTapeFull = errors.New("it has outgrown the memory that the page gives it")

// recorder keeps the replay of the seat's latest run. The client writes to it in
// the background.
type recorder struct {
	limit int

	mu     sync.Mutex
	latest *tape
}

// tape is one run's replay. Its recorder's lock guards it.
type tape struct {
	recorder *recorder
	data     []byte
}

func (r *recorder) open() (io.WriteCloser, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.latest = &tape{recorder: r}
	return r.latest, nil
}

func (r *recorder) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.latest = nil
}

func (t *tape) Write(data []byte) (int, error) {
	t.recorder.mu.Lock()
	defer t.recorder.mu.Unlock()
	if len(t.data)+len(data) > t.recorder.limit {
		return 0, errTapeFull
	}
	t.data = append(t.data, data...)
	return len(data), nil
}

func (*tape) Close() error { return nil }

// Recording returns the replay of the seat's latest run, or nil. In mid-run it is
// cut off, up to a second behind.
func (p *Player) Recording() []byte {
	p.recorder.mu.Lock()
	defer p.recorder.mu.Unlock()
	if p.recorder.latest == nil {
		return nil
	}
	return bytes.Clone(p.recorder.latest.data)
}

// DesyncFile returns the file of the desync that ended the seat, or nil.
func (p *Player) DesyncFile() []byte { return p.seat.desyncFile }

// explain adds to a failure what can be saved of its run.
func (p *Player) explain(failed coop.Failed) *scene.Failure {
	failure := scene.Explain(failed)
	failure.Recorded = len(p.Recording()) > 0
	if d := failed.Desync; d != nil {
		failure.Report, p.seat.desyncFile = d.String(), d.File
	}
	return &failure
}
