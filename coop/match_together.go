package coop

import (
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/rules"
)

// beginLoading has everybody load the host's match, if the game has any.
func (h *hostSide) beginLoading() {
	if h.client.options.Match != nil || h.steering.led {
		h.lobby.BeginLoading()
		h.phase, h.changed = PhaseLoading, true
	}
}

// loaded reports whether the plan can go out: the host is ready, and so are its guests
// unless their time is up.
func (h *hostSide) loaded() bool {
	if h.phase != PhaseLoading {
		return true
	}
	ready := h.loadMatch(h.setup.Settings)
	h.hearProgress(h.self, h.ownProgress())
	late := h.failIfLate(h.startedAt)
	// One who has come during a pilot's countdown joins late, and holds nobody up.
	counted := h.steering.led && h.steering.loaded && h.has(rules.LateJoin)
	return ready && (late || counted || h.lobby.Loaded())
}

// hasMatchOf reports whether a new host can carry on a survivor's run whose start it has
// missed. If it cannot do so soon it leaves, which names another.
func (h *hostSide) hasMatchOf(survivor lobby.Hello) bool {
	switch ready := h.loadMatch(survivor.Settings); {
	case ready && h.loadedGame().Fingerprint.Match == survivor.Match:
		return true
	case ready:
		h.fail(planFailure(h.loadedGame().MatchMismatch(survivor)))
	case h.now-h.recovery.since >= survivorLimit+pullLimit:
		h.fail(failure(ReasonContent, errors.New("the match did not load in time to take over the run")))
	}
	return false
}

func (h *hostSide) hearProgress(id MemberID, p lobby.Progress) {
	if h.lobby != nil && h.lobby.SetProgress(id, p) {
		h.changed = true
	}
}

// guestLoad is a guest's part in loading a match.
type guestLoad struct {
	// plan waits for the match to be ready.
	plan   *lobby.Plan
	planAt time.Duration
	// shown is the progress that was last told, at shownAt.
	shown   lobby.Progress
	shownAt time.Duration
}

// loadWithHost follows a host that is loading.
func (g *guestSide) loadWithHost() {
	if g.phase != PhaseLoading {
		g.phase, g.load = PhaseLoading, guestLoad{}
	}
	g.loadMatch(g.setup.Settings)
	g.emitLoading(g.status.Linked)
}

// awaitMatch keeps a plan until its match is ready, and reports whether it must.
func (g *guestSide) awaitMatch(plan lobby.Plan) bool {
	if g.loadMatch(plan.Settings) {
		return false
	}
	if g.phase != PhaseLoading {
		g.status.Linked = []lobby.Linked{{ID: g.self, Compatible: true}}
		g.loadWithHost()
	}
	g.load.plan, g.load.planAt = &plan, g.now
	return true
}

func (g *guestSide) tickLoad() {
	l := &g.load
	if g.phase != PhaseLoading || !g.host.linked {
		return
	}
	if p := g.ownProgress(); p != l.shown && (p.Ready || g.now-l.shownAt >= progressInterval) {
		l.shown, l.shownAt = p, g.now
		g.host.send(p)
		g.emitLoading(g.status.Linked)
	}
	if plan := l.plan; plan != nil && g.match.status.Ready {
		l.plan = nil
		g.consider(*plan)
	} else if plan != nil {
		g.failIfLate(l.planAt)
	}
}
