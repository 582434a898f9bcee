package load

import (
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/content"
)

// Generation tells one installed world from another. It counts from 1.
type Generation uint64

// A World is one installed match. Once it has been taken down, its methods change nothing.
type World struct {
	Generation Generation
	Settings   []byte
	Content    *content.Set

	match *Match
}

// A Resource is something of the game's that lasts as long as a match or a round. Any hook may be nil.
type Resource struct {
	Name string // for the log

	Install func(World) // publishes it; what can fail belongs in a stage
	Exit    func()      // the scope is ending, and all its resources are still in
	Remove  func()      // undoes Install

	// Release frees it, exactly once: after Remove, or alone if it was never installed.
	// In that case it may be called off the tick, by whatever gave the resource up.
	Release func()
}

// A scope is a live world with what is installed in it.
type scope struct {
	world World

	// Touched only by the tick.
	resources []Resource // the match's, then the round's
	roundFrom int

	// Guarded by the match's lock.
	announced     bool
	reports       map[string]*Error // nil for a service that is ready
	turn          bool              // the round is to end, and nextRound to begin
	nextRound     []Resource
	round, opened uint32 // the last that SetRound was given, and the one whose scope is open
}

// install publishes a load that is complete. If a hook panics, it takes back what went in.
func (m *Match) install(r *request) *Error {
	var resources []Resource
	s := &scope{reports: map[string]*Error{}}
	m.locked(func() {
		m.generation++
		s.world = World{Generation: m.generation, Settings: r.settings, Content: r.content, match: m}
		m.live = s
		resources, r.resources = r.resources, nil
	})
	err := s.add(resources)
	s.roundFrom = len(s.resources)
	if announce := m.options.Announce; err == nil && announce != nil {
		err = guarded(func() error { announce(s.world); return nil })
	}
	if err != nil {
		m.locked(func() { m.live = nil })
		s.close()
		return failure("installing", err)
	}
	m.locked(func() { s.announced = true })
	return nil
}

// add installs resources in order. From one that panics onward, they are only released.
func (s *scope) add(resources []Resource) error {
	for i, resource := range resources {
		if resource.Install != nil {
			if err := guarded(func() error { resource.Install(s.world); return nil }); err != nil {
				s.world.match.release(resources[i:])
				return fmt.Errorf("resource %q: %w", resource.Name, err)
			}
		}
		s.resources = append(s.resources, resource)
	}
	return nil
}

// unwind ends the resources from the given one onward.
func (s *scope) unwind(from int) {
	m := s.world.match
	for _, resource := range slices.Backward(s.resources[from:]) {
		m.hook("Exit of "+resource.Name, resource.Exit)
	}
	for _, resource := range slices.Backward(s.resources[from:]) {
		m.hook("Remove of "+resource.Name, resource.Remove)
		m.hook("Release of "+resource.Name, resource.Release)
	}
	s.resources = slices.Delete(s.resources, from, len(s.resources))
}

// close ends a scope that is no longer the live one, so nothing else can reach it.
func (s *scope) close() {
	s.unwind(0)
	s.world.match.release(s.nextRound)
}

func (m *Match) release(unused []Resource) {
	for _, resource := range slices.Backward(unused) {
		m.hook("Release of "+resource.Name, resource.Release)
	}
}

// ifLive calls do, under the lock, if the world is still the live one.
func (w World) ifLive(do func(*scope)) {
	if m := w.match; m != nil {
		m.locked(func() {
			if m.live != nil && m.live.world.Generation == w.Generation {
				do(m.live)
			}
		})
	}
}
