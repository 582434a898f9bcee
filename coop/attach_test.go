package coop_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/testing/testgame"
)

// screen is a presentation that keeps a log, and its own source of frames.
type screen struct {
	log     []string
	fail    map[string]func() error
	events  []coop.Event
	drawn   []coop.Frame[game]
	onEvent func()
	frame   func()
}

type (
	stick  struct{ *screen }
	canvas struct{ *screen }
)

func (s *screen) do(what string) error {
	if fail := s.fail[what]; fail != nil {
		return fail()
	}
	s.log = append(s.log, what)
	return nil
}

func (s *screen) NewInput() (coop.InputSource, error) { return stick{s}, s.do("input") }
func (s *screen) NewView() (coop.Viewer[game], error) { return canvas{s}, s.do("view") }
func (s stick) Controls() coop.Controls               { return coop.Controls{Held: testgame.Held{Walk: 1}} }
func (s stick) Close()                                { s.log = append(s.log, "close input") }
func (c canvas) Close()                               { c.log = append(c.log, "close view") }

func (c canvas) Handle(e coop.Event) {
	if c.events = append(c.events, e); c.onEvent != nil {
		c.onEvent()
	}
}

func (c canvas) Draw(f coop.Frame[game]) {
	if fail := c.fail["draw"]; fail != nil {
		_ = fail()
	}
	c.drawn = append(c.drawn, f)
}

func (s *screen) frames(frame func()) (stop func()) {
	s.frame = frame
	return func() { s.log = append(s.log, "stop") }
}

func (s *screen) show(tb *table, d time.Duration) {
	for ; d > 0; d -= 16 * ms {
		tb.Advance(16 * ms)
		s.frame()
	}
}

func TestAttachServesEverySeatAndDetachKeepsIt(t *testing.T) {
	tb := runOf(t, 2, testgame.Rules{})
	guest, s := tb.Players[1], &screen{}
	guest.Hidden = true // the screen makes its frames from here on
	detach, err := guest.Attach(s, s.frames)
	require.NoError(t, err)
	_, err = guest.Attach(s, s.frames)
	assert.ErrorIs(t, err, coop.ErrAttached)
	s.show(tb, 160*ms)
	assert.Len(t, s.drawn, 10)
	assert.EqualValues(t, 1, s.drawn[9].Local.Slot)
	assert.Positive(t, tb.Players[0].State().Players[1].X)

	guest.Host(coop.HostOptions{Offline: true})
	s.show(tb, 16*ms)
	guest.Start()
	s.show(tb, 32*ms)
	assert.EqualValues(t, 0, s.drawn[len(s.drawn)-1].Local.Slot, "the live local player")

	detach()
	detach()
	drawn := len(s.drawn)
	s.show(tb, time.Second)
	assert.Len(t, s.drawn, drawn)
	assert.Equal(t, []string{"input", "view", "stop", "close view", "close input"}, s.log)
	assert.Equal(t, coop.PhaseRunning, guest.Phase())
}

func TestAFailedAttachLeaksNothing(t *testing.T) {
	errNoGPU := errors.New("no GPU")
	for name, c := range map[string]struct {
		fail map[string]func() error
		log  []string
	}{
		"the input fails": {map[string]func() error{"input": func() error { return errNoGPU }}, nil},
		"the view fails":  {map[string]func() error{"view": func() error { return errNoGPU }}, []string{"input", "close input"}},
		"the view panics": {map[string]func() error{"view": func() error { panic(errNoGPU) }}, []string{"input", "close input"}},
	} {
		t.Run(name, func(t *testing.T) {
			tb := lobbyOf(t, 1, testgame.Rules{})
			s := &screen{fail: c.fail}
			_, err := tb.Players[0].Attach(s, s.frames)
			assert.ErrorIs(t, err, errNoGPU)
			assert.Equal(t, c.log, s.log)
			assert.Nil(t, s.frame)
			assert.Zero(t, tb.Network.Unclosed())

			s.fail = nil
			_, err = tb.Players[0].Attach(s, s.frames)
			assert.NoError(t, err)
		})
	}
}

func TestDetachingInAFrameClosesAfterIt(t *testing.T) {
	tb := lobbyOf(t, 1, testgame.Rules{})
	host, s := tb.Players[0], &screen{}
	host.Hidden = true
	detach, err := host.Attach(s, s.frames)
	require.NoError(t, err)
	s.onEvent = func() {
		detach()
		s.log = append(s.log, "handled")
	}
	host.Choose("blue")
	s.show(tb, time.Second)
	assert.Equal(t, []string{"input", "view", "stop", "handled", "close view", "close input"}, s.log)
}

func TestAPanicInAnAttachedViewIsABug(t *testing.T) {
	tb := runOf(t, 2, testgame.Rules{})
	guest, s := tb.Players[1], &screen{fail: map[string]func() error{"draw": func() error { panic("oops") }}}
	guest.Hidden = true
	_, err := guest.Attach(s, s.frames)
	require.NoError(t, err)
	s.show(tb, time.Second)
	require.Len(t, s.events, 1)
	assert.Equal(t, coop.ReasonBug, s.events[0].(coop.Failed).Reason)
}
