package member

import (
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// DetailOf names a removal's cause for the app. It is empty where the message is enough.
func DetailOf(why rules.Cause) signal.Cause {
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
	return removed(DetailOf(why), (&lockstep.RemovedError{Cause: why}).Error())
}

// expel takes a guest out of any run, and out of the room.
func (h *Host) expel(id signal.MemberID, why rules.Cause, told signal.Error) {
	h.takeOutOfRun(id, why)
	h.remove(id, told)
}

func (h *Host) takeOutOfRun(id signal.MemberID, why rules.Cause) {
	if r := h.m.Run(); r != nil {
		r.Remove(id, why)
		r.Send()
	}
}

// remove puts a guest out of the room, and takes no further link from it.
func (h *Host) remove(id signal.MemberID, told signal.Error) {
	h.lobby.Remove(id, told)
	h.drain()
}
