package ending

import (
	"cmp"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/pack"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/signal"
)

// maxFinale is the largest that is worth packing, in the hope that it then fits the server's limit.
const maxFinale = 16 * signal.MaxFinale

// Finale is the server's copy of the last steps of the room's ended run. A player who missed them
// needs it if all the others have left by the time that it is back. The zero value has asked nothing.
type Finale struct {
	// AskedAt and AnsweredAt are those of the last query.
	AskedAt, AnsweredAt time.Duration
	Answered            bool
	// Copy is nil unless the server had one, and it has yet to be played.
	Copy *Copy
	// Yielded says that this peer has once given up being host for want of it.
	Yielded bool

	// recordedAt is when the host first saw that the server has the ending, or zero.
	recordedAt time.Duration
	// leftOn is the connection on which the host has left it, and askedOn that of the last query.
	leftOn, askedOn peerlink.Conn
}

// Copy is all that a host would send a player who missed the end.
type Copy struct {
	Plan lobby.Plan                    `cbor:"1,keyasint"`
	Keys map[signal.MemberID]lobby.Key `cbor:"2,keyasint,omitempty"`
	// Transfer is the bytes of Steps, which has a snapshot from before the end and the steps since.
	Transfer []byte            `cbor:"3,keyasint"`
	Steps    lockstep.Transfer `cbor:"-"`
}

// HasPlayer reports whether a member had a slot near the end.
func (c *Copy) HasPlayer(id signal.MemberID) bool {
	return c.Steps.Snapshot != nil && c.Steps.Snapshot.Roster().Holds(id)
}

// MayLeave reports whether the server has recorded a run's ending, and lacks its steps.
func (f *Finale) MayLeave(server *sigclient.Client, r *run.Run) bool {
	return f.unsent(server) && r.Has(server.Room.Ending)
}

// MayBequeath is MayLeave for a host that cannot wait to hear whether the server has recorded
// its ending. A server that has not ignores the steps.
func (f *Finale) MayBequeath(server *sigclient.Client, r *run.Run) bool {
	recorded := server.Room.Ending
	unopposed := r.Has(recorded) || !r.CoveredBy(recorded)
	return f.unsent(server) && r.Game.Over && unopposed
}

// unsent reports whether there is a connection on which the steps have yet to go.
func (f *Finale) unsent(server *sigclient.Client) bool {
	return server.Connected() && f.leftOn != server.Conn()
}

// Overdue reports whether a guest that hears its host would have the ending by now. The
// first call starts that time.
func (f *Finale) Overdue(now time.Duration) bool {
	f.recordedAt = cmp.Or(f.recordedAt, now)
	return now-f.recordedAt >= clock.DeafAfter
}

// Leave gives the server a run's last steps, if they fit.
func (f *Finale) Leave(server *sigclient.Client, r *run.Run, keys map[signal.MemberID]lobby.Key) {
	f.leftOn = server.Conn()
	steps, err := r.LastSteps()
	if err != nil || len(steps.Snapshot.State) > maxFinale {
		return
	}
	transfer, _ := steps.AppendBinary(nil) // it never fails
	plain := wire.Marshal(Copy{Plan: r.Plan(), Keys: keys, Transfer: transfer})
	data := pack.Append(nil, plain)
	if len(plain) <= maxFinale && len(data) <= signal.MaxFinale {
		server.Send(signal.Finale{Run: uint32(r.Serial), Data: data})
	}
}

// Ask asks for the copy of a run, once on each connection.
func (f *Finale) Ask(server *sigclient.Client, serial lockstep.Serial, now time.Duration) {
	if server.Connected() && f.askedOn != server.Conn() {
		f.askedOn, f.AskedAt = server.Conn(), now
		server.Send(signal.Finale{Run: uint32(serial)})
	}
}

// Hear takes the server's answer. The error is for a copy that cannot be read.
func (f *Finale) Hear(m signal.Finale, now time.Duration) error {
	if f.askedOn == nil || f.Copy != nil {
		return nil
	}
	f.Answered, f.AnsweredAt = true, now
	if m.Data == nil {
		return nil
	}
	kept, err := readCopy(m.Data)
	if err != nil {
		return fmt.Errorf("unreadable finale: %w", err)
	}
	if uint32(kept.Steps.Run) == m.Run {
		f.Copy = &kept
	}
	return nil
}

// Lacking reports whether the server has said that it has no copy.
func (f *Finale) Lacking() bool { return f.Answered && f.Copy == nil }

// readCopy reads one from an untrusted host.
func readCopy(data []byte) (Copy, error) {
	plain, err := pack.Unpack(data, maxFinale)
	if err != nil {
		return Copy{}, err
	}
	kept, err := wire.Unmarshal[Copy](plain)
	if err == nil {
		err = kept.Plan.Validate()
	}
	if err == nil {
		err = kept.Steps.UnmarshalBinary(kept.Transfer)
	}
	return kept, err
}
