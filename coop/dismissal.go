package coop

import (
	"errors"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// details are all that a guest takes from its host as the cause of a failure. Any other
// word could pass for the server's, or for the guest's own.
var details = []signal.Cause{signal.Kicked, signal.NotAdmitted, signal.Stalled, signal.TooFewPlayers}

func believedDetail(detail signal.Cause) signal.Cause {
	if slices.Contains(details, detail) {
		return detail
	}
	return ""
}

// detailOf is empty for a departure that needs no more than its message.
func detailOf(why rules.Cause) signal.Cause {
	switch why {
	case rules.Kicked:
		return signal.Kicked
	case rules.Stalled, rules.Expired:
		return signal.Stalled
	}
	return ""
}

func removed(detail signal.Cause, text string) signal.Error {
	return signal.Error{Cause: signal.Removed, Detail: detail, Text: text}
}

func leftOut(text string) signal.Error { return signal.Error{Cause: signal.LeftOut, Text: text} }

// removedFor is the server's account of what the guest's session is told too.
func removedFor(why rules.Cause) signal.Error {
	if why == rules.Quit {
		return removed("", "the host removed this player: its link closed")
	}
	return removed(detailOf(why), (&lockstep.RemovedError{Cause: why}).Error())
}

// expel takes a guest out of any run, and out of the room.
func (h *hostSide) expel(id MemberID, why rules.Cause, told signal.Error) {
	if h.run != nil {
		h.run.session.Remove(lockstep.Peer(id), why)
		h.run.send()
	}
	h.dismiss(id, told)
}

// dismiss puts a guest out of the room, and takes no further link from it.
func (h *hostSide) dismiss(id MemberID, told signal.Error) {
	if _, out := h.dismissed[id]; !out && h.member(id) != nil {
		text := strings.ToValidUTF8(told.Text[:min(len(told.Text), signal.MaxText)], "")
		h.dismissed[id] = signal.Dismiss{Member: id, Cause: told.Cause, Text: text, Detail: told.Detail}
		h.tellRoom(h.dismissed[id])
	}
	if p := h.peer(id); p != nil {
		if order, out := h.dismissed[id]; out {
			p.send(lobby.Status{Dismissal: signal.Encode(order)})
		}
		h.dropLink(p)
	}
}

// dismissalIn returns the dismissal that the server gives as the reason why a seat is gone,
// or nil.
func dismissalIn(err error) *signal.Error {
	e, ok := errors.AsType[*signal.Error](err)
	if !ok || e.Dismissal != signal.Removed && e.Dismissal != signal.LeftOut {
		return nil
	}
	return &signal.Error{Cause: e.Dismissal, Text: e.Text, Detail: e.Detail}
}

// noteDismissal keeps the host's reason, for a guest that the server cannot give it to.
// It ends nothing, since only the server knows whether this host is still one.
func (g *guestSide) noteDismissal(frame []byte) {
	m, _ := signal.Decode(frame)
	if order, ok := m.(signal.Dismiss); ok && order.Member == g.self {
		g.dismissal = &signal.Error{Cause: order.Cause, Text: order.Text, Detail: order.Detail}
	}
}
