package coop

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
)

// maxSpooled is the most bytes that wait for a slow file.
const maxSpooled = 2 * MaxSnapshot

var errSpoolFull = errors.New("the file takes its bytes too slowly")

// spool is the file of a run's replay. It keeps that file's delays off the tick, on a goroutine
// that runs only while bytes wait.
type spool struct {
	client *client
	// failed says that the app has been told of an error.
	failed bool
	// file belongs to the drain that is running.
	file io.WriteCloser

	mu       sync.Mutex
	waiting  []byte
	draining bool
	err      error
	closed   bool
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

// Fail tells the app, whichever seat the client has by now, or none.
func (s *spool) Fail(err error) {
	err = fmt.Errorf("recording the replay: %w", err)
	s.failed = true
	s.client.teardownErr.Store(&err)
	s.client.mail.announce(RecordingFailed{err})
}

// Close closes the file in the background. The client counts as closing until
// then, so an error is told before Leave is done, and before a seat's Failed.
func (s *spool) Close() {
	s.client.mail.beginClosing()
	s.mu.Lock()
	s.closed = true
	s.unlockAndDrain()
}

func (s *spool) unlockAndDrain() {
	idle := !s.draining
	s.draining = true
	s.mu.Unlock()
	if idle {
		s.client.options.Ticker.Go(s.drain)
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
	if !closed {
		return
	}
	if s.file != nil {
		err = cmp.Or(err, s.file.Close())
	}
	if err != nil && !s.failed {
		s.Fail(err)
	}
	s.client.mail.endClosing()
}

func (s *spool) write(data []byte) error {
	if s.file == nil {
		file, err := s.client.options.Record()
		if err != nil {
			return err
		}
		s.file = file
	}
	_, err := s.file.Write(data)
	return err
}
