package lobby

import "github.com/coopkit/coopkit/signal"

// Output is something that a [Host] or a [Guest] wants of its driver.
type Output interface{ output() }

// Send is a message for the reliable channel of the link to a member. [Encode] gives its bytes.
type Send struct {
	To      MemberID
	Message Message
}

// Tell is a host's message for the server that keeps the roster.
type Tell struct{ Message signal.Message }

// Admitted says that a host has taken a guest's hello. The driver calls [Host.Welcome], or
// else brings the guest into a run.
type Admitted struct {
	ID    MemberID
	Hello Hello
}

// Refused says that a host is about to remove a guest that it does not admit. If the guest
// is in a run, the driver takes it out.
type Refused struct{ ID MemberID }

// Removed asks the driver to close its link to a guest that the host has put out.
type Removed struct{ ID MemberID }

// StatusChanged says that the lobby may look different.
type StatusChanged struct{}

// ProgressChanged says that a load has come further.
type ProgressChanged struct{}

// Planned has the driver start a run, by [Plan.GameSetup] and [Plan.Session]. If the plan is Running, a guest awaits its snapshot instead.
type Planned struct {
	Plan Plan
	// Save is the host's, for [lockstep.Reopen]. Its driver passes a guest's consent on only once that has the state.
	Save *Save
}

// Declined says that a guest has refused the plan. The driver calls [lockstep.Host.Remove].
type Declined struct{ ID MemberID }

// Begin has the driver call [lockstep.Host.Begin], once it has removed the guests that did not answer the plan in time.
type Begin struct{ Late []MemberID }

// LoadFailed says that this player's load has come to nothing. A host may [Host.Abort] it.
type LoadFailed struct{ Err error }

// Failed says that this player cannot go on in the room.
type Failed struct{ Err error }

func (Send) output()            {}
func (Tell) output()            {}
func (Admitted) output()        {}
func (Refused) output()         {}
func (SatOut) output()          {}
func (Removed) output()         {}
func (StatusChanged) output()   {}
func (ProgressChanged) output() {}
func (Planned) output()         {}
func (Declined) output()        {}
func (Begin) output()           {}
func (LoadFailed) output()      {}
func (Failed) output()          {}

type outputs struct{ queue []Output }

func (o *outputs) emit(out Output) { o.queue = append(o.queue, out) }

// Next returns the oldest output, or nil. The driver may call the machine before it asks again.
func (o *outputs) Next() Output {
	if len(o.queue) == 0 {
		return nil
	}
	next := o.queue[0]
	o.queue = o.queue[1:]
	return next
}
