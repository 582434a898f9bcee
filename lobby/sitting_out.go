package lobby

// SitOut is a guest's word that it has no part in the load or the run under way, and waits in
// the lobby, or that it will have after all. From the host it says only that the wait is over.
type SitOut struct {
	Out bool `cbor:"1,keyasint,omitempty"`
}

// SatOut says that a guest sits out, or no longer does. The driver takes it out of any run and calls
// [Host.Welcome], or else brings it in as after [Admitted].
type SatOut struct {
	ID  MemberID
	Out bool
}

// SitOut tells the host, now and on each later link. A driver that has a run lets go of that first.
func (g *Guest) SitOut(out bool) {
	g.player.SitsOut = out
	if out {
		g.forgetLoad()
		g.player.ReturnToLobby()
	}
	if g.Connected() {
		g.emit(Send{g.host, SitOut{out}})
	}
	if !out && g.status.Loading {
		g.hearStatus(g.status)
	}
	g.emit(StatusChanged{})
}

// SitsOut reports whether a guest does.
func (h *Host) SitsOut(id MemberID) bool {
	g := h.guest(id)
	return g != nil && g.hello.SitsOut
}

func (h *Host) hearSitOut(from MemberID, out bool) {
	g := h.guest(from)
	if g == nil || g.hello.SitsOut == out {
		return
	}
	g.hello.SitsOut, h.changed = out, true
	if out {
		g.progress = Progress{}
		h.start.forget(from)
	}
	h.recallIfIdle()
	if g.state != proving && !h.state.BeforeRun() {
		h.emit(SatOut{from, out})
	}
}

// recallIfIdle ends the wait of those who sit out, unless a load or a run is under way.
func (h *Host) recallIfIdle() {
	if h.state.unstarted() && h.preload.state == 0 {
		h.recall()
	}
}

func (h *Host) recall() {
	for _, g := range h.guests {
		if g.hello.SitsOut && g.state != proving {
			g.hello.SitsOut, h.changed = false, true
			h.emit(Send{g.id, SitOut{}})
		}
	}
}
