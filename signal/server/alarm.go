package server

import "time"

// alarm wakes the rooms at their next deadline. It has a timer only while some
// room waits.
type alarm struct {
	timer *time.Timer
	at    time.Duration
}

// now is read under mu for the rooms, so that they never see time go back.
func (s *Server) now() time.Duration { return time.Since(s.epoch) }

// setAlarm follows each call of the rooms. The caller holds mu.
func (s *Server) setAlarm() {
	at, waits := s.rooms.Next()
	switch a := &s.alarm; {
	case !waits && a.timer != nil:
		a.timer.Stop()
		a.timer = nil
	case waits && a.timer == nil:
		a.timer, a.at = time.AfterFunc(at-s.now(), s.tick), at
	case waits && at != a.at:
		a.timer.Reset(at - s.now())
		a.at = at
	}
}

// tick leaves no deadline that is due, so setAlarm always sees a new one.
func (s *Server) tick() {
	out := s.begin(0)
	defer out.end()
	s.rooms.Tick(s.now(), out)
}
