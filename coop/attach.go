package coop

import (
	"errors"
	"fmt"
	"sync"
)

// Presentation is a game's controls and screen, for an engine that prefers to
// be called. [Client.Attach] makes each once.
type Presentation[G any] interface {
	NewInput() (InputSource, error)
	NewView() (Viewer[G], error)
}

// InputSource reads the player's controls.
type InputSource interface {
	// Controls is called once a frame.
	Controls() Controls
	Close()
}

// Viewer shows a game, through all the seats of its client.
type Viewer[G any] interface {
	// Handle is given each event, before the frame's Draw.
	Handle(e Event)
	// Draw is called on each frame that has a run, as a view.
	Draw(f Frame[G])
	Close()
}

// FrameSource calls frame for each frame of the screen, until stop. Stop must
// not wait for a frame, since a frame may call it.
type FrameSource func(frame func()) (stop func())

// ErrAttached says that the client has a presentation already.
var ErrAttached = errors.New("coop: a presentation is already attached")

// Attach runs a presentation on each frame of a source, in place of a loop over
// [Client.Update] and [Client.View]. A panic in it fails the seat.
//
// If the input or the view cannot be made, Attach closes what it made, leaves
// the room and returns the error. Detach stops the frames and closes both, after
// any frame that is under way, and keeps the seat.
func (c *Client[G]) Attach(p Presentation[G], frames FrameSource) (detach func(), err error) {
	if c.setAttached(true) {
		return nil, ErrAttached
	}
	a := &attachment[G]{client: c}
	if err := a.open(p, frames); err != nil {
		a.detach()
		c.Leave()
		return nil, fmt.Errorf("coop: attach: %w", err)
	}
	return a.detach, nil
}

func (c *client) setAttached(attached bool) (was bool) {
	c.mail.Lock()
	defer c.mail.Unlock()
	was, c.mail.attached = c.mail.attached, attached
	return was
}

type attachment[G any] struct {
	client *Client[G]
	input  InputSource
	viewer Viewer[G]
	stop   func()

	mu                sync.Mutex
	drawing, detached bool
}

func (a *attachment[G]) open(p Presentation[G], frames FrameSource) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = panicked(value).Err
		}
	}()
	input, err := p.NewInput()
	if err != nil {
		return err
	}
	a.input = input
	viewer, err := p.NewView()
	if err != nil {
		return err
	}
	a.viewer = viewer
	a.stop = frames(a.frame)
	return nil
}

func (a *attachment[G]) frame() {
	if !a.beginFrame() {
		return
	}
	defer a.endFrame()
	var controls Controls
	a.guard(func() { controls = a.input.Controls() })
	for e := range a.client.Update(controls) {
		a.guard(func() { a.viewer.Handle(e) })
		if a.isDetached() {
			return
		}
	}
	a.guard(func() { a.client.View(a.viewer.Draw) })
}

// guard keeps a panic in one part of a frame from hiding its Failed event.
func (a *attachment[G]) guard(part func()) {
	defer func() {
		if value := recover(); value != nil {
			f := panicked(value)
			c := a.client
			c.lockCore()
			defer c.unlockCore()
			c.lastErr = f.Err
			if c.seat != nil {
				c.seat.fail(f)
			}
		}
	}()
	part()
}

func (a *attachment[G]) beginFrame() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.drawing || a.detached {
		return false
	}
	a.drawing = true
	return true
}

func (a *attachment[G]) endFrame() {
	a.mu.Lock()
	a.drawing = false
	detached := a.detached
	a.mu.Unlock()
	if detached {
		a.close()
	}
}

func (a *attachment[G]) isDetached() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.detached
}

func (a *attachment[G]) detach() {
	a.mu.Lock()
	again, drawing := a.detached, a.drawing
	a.detached = true
	a.mu.Unlock()
	if again {
		return
	}
	if a.stop != nil {
		a.stop()
	}
	a.client.setAttached(false)
	if !drawing {
		a.close()
	}
}

func (a *attachment[G]) close() {
	if a.viewer != nil {
		a.viewer.Close()
	}
	if a.input != nil {
		a.input.Close()
	}
}
