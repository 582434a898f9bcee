package load

import "fmt"

// A Policy names the services that must report before an installed world is ready.
//
// A service that has not reported, or does not exist, is named in [Status.Waiting]. One that has
// reported an error is named in [Status.Err].
type Policy struct {
	Required     []string // on every peer, such as navigation
	Presentation []string // unless Headless, such as pictures and sound
	Headless     bool
}

// Report says that a service is ready for this world or, with an error, that it has failed.
// A later report replaces it. One for a world that has gone counts for no other.
func (w World) Report(service string, err error) {
	var failed *Error
	if err != nil {
		failed = failure(fmt.Sprintf("service %q", service), err)
	}
	w.ifLive(func(s *scope) { s.reports[service] = failed })
}

// SetOff says whether the player has turned a presentation service off, as with sound. While it is
// off it counts as ready, in every world. A service in [Policy.Required] cannot be turned off.
func (m *Match) SetOff(service string, off bool) {
	m.locked(func() { m.off[service] = off })
}

// SetHeadless waits for no presentation service, whatever the policy says. A client calls it for
// each seat, with true for a dedicated host.
func (m *Match) SetHeadless(headless bool) { m.locked(func() { m.headless = headless }) }

// applyPolicy applies the policy to the live world.
func (m *Match) applyPolicy(status *Status) {
	require := func(service string) {
		switch failed, reported := m.live.reports[service]; {
		case !reported:
			status.Waiting = append(status.Waiting, service)
		case failed != nil && status.Err == nil:
			status.Err, status.Message = failed, failed.Message
		}
	}
	policy := m.options.Readiness
	for _, service := range policy.Required {
		require(service)
	}
	for _, service := range policy.Presentation {
		if !policy.Headless && !m.headless && !m.off[service] {
			require(service)
		}
	}
	status.Ready = status.Err == nil && len(status.Waiting) == 0
}
