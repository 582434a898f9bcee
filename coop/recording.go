package coop

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/replay"
)

// recording is the replay of a seat's run.
type recording struct {
	// writer is nil once the recording has failed.
	writer *tape.Writer
	spool  *spool
}

func (s *seat) beginRecording() {
	options := &s.client.options
	if options.Record != nil && s.recording == nil && !s.released {
		spool := &spool{ticker: options.Ticker, open: options.Record}
		s.recording = &recording{tape.NewWriter(spool, s.client.spec.StepRate, s.run.header()), spool}
	}
}

func (r *run) header() replay.Header {
	spec := r.owner.client.spec
	return replay.Header{
		Game: spec.Name, Version: spec.Version, Content: r.content.Hash(),
		StepRate: spec.StepRate, HashInterval: spec.HashInterval, InputDelay: spec.InputDelay, Netcode: spec.Netcode.Shared(),
		Names: r.names(), Slot: r.local.Slot, Platform: runtime.GOOS + "/" + runtime.GOARCH + " " + runtime.Version(), Settings: r.settings,
	}
}

// recorder returns the writer of a recording that goes on, or nil.
func (s *seat) recorder() *tape.Writer {
	if s.recording == nil || s.recording.writer == nil {
		return nil
	}
	if err := s.recording.writer.Err(); err != nil {
		s.failRecording(err)
		return nil
	}
	return s.recording.writer
}

func (s *seat) failRecording(err error) {
	s.recording.writer = nil
	s.client.recordingFailed(err)
}

// recordingFailed tells the app, whichever seat the client has by now, or none. Any
// goroutine may call it.
func (c *client) recordingFailed(err error) {
	err = fmt.Errorf("recording the replay: %w", err)
	c.teardownErr.Store(&err)
	c.mail.announce(RecordingFailed{err})
}

// endRecording closes the file in the background. The client counts as closing until
// then, so an error is told before Leave is done, and before a seat's Failed.
func (s *seat) endRecording() {
	if s.recording == nil {
		return
	}
	if w := s.recorder(); w != nil {
		if q := s.run.inquiry; q != nil && q.desync == nil {
			q.report.Note = "the player left"
			w.Report(&q.report)
		}
		w.End(s.run.over)
	}
	c := s.client
	told := s.recorder() == nil
	c.mail.beginClosing()
	s.recording.spool.close(func(err error) {
		if err != nil && !told {
			c.recordingFailed(err)
		}
		c.mail.endClosing()
	})
	s.recording = nil
}

// maxSpooled is the most bytes that wait for a slow file.
const maxSpooled = 2 * MaxSnapshot

var errSpoolFull = errors.New("the file takes its bytes too slowly")

// spool keeps a file's delays off the tick. A goroutine runs only while bytes wait.
type spool struct {
	ticker Ticker
	open   func() (io.WriteCloser, error)
	// file belongs to the drain that is running.
	file io.WriteCloser

	mu       sync.Mutex
	waiting  []byte
	draining bool
	err      error
	// closed is to be called once the file is.
	closed func(error)
}

// Write returns the error of any earlier one.
func (s *spool) Write(data []byte) (int, error) {
	s.mu.Lock()
	if s.err == nil && len(s.waiting)+len(data) > maxSpooled {
		s.err = errSpoolFull
	}
	if err := s.err; err != nil {
		s.mu.Unlock()
		return 0, err
	}
	s.waiting = append(s.waiting, data...)
	s.unlockAndDrain()
	return len(data), nil
}

func (s *spool) close(closed func(error)) {
	s.mu.Lock()
	s.closed = closed
	s.unlockAndDrain()
}

func (s *spool) unlockAndDrain() {
	idle := !s.draining
	s.draining = true
	s.mu.Unlock()
	if idle {
		s.ticker.Go(s.drain)
	}
}

func (s *spool) drain() {
	s.mu.Lock()
	for len(s.waiting) > 0 {
		data := s.waiting
		s.waiting = nil
		s.mu.Unlock()
		err := s.write(data)
		s.mu.Lock()
		if err != nil {
			s.err, s.waiting = err, nil
		}
	}
	closed, err := s.closed, s.err
	s.draining = false
	s.mu.Unlock()
	if closed == nil {
		return
	}
	if s.file != nil {
		err = cmp.Or(err, s.file.Close())
	}
	closed(err)
}

func (s *spool) write(data []byte) error {
	if s.file == nil {
		file, err := s.open()
		if err != nil {
			return err
		}
		s.file = file
	}
	_, err := s.file.Write(data)
	return err
}
