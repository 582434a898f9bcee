package round

import "github.com/coopkit/coopkit/rules"

// Change is what a step did to the round. On most steps it is the zero value.
type Change struct {
	// Began says that the round is now in game, and Over that it is now idle.
	Began, Over bool
	// Result is set if Over is.
	Result
}

// Step applies the step's departures and arrivals, runs the timer unless
// anyone holds the pause, and then ends or begins the round if that is due.
// Call it first in the game's Step, on every step, paused or not.
func (r *Round) Step(in rules.PlayerInputs, out *rules.Events) Change {
	for _, departure := range in.Left {
		r.depart(departure, out)
	}
	for _, player := range in.Joined {
		r.Absent &^= only(player.Slot)
		if !player.Returning {
			r.Completed.disown(player.Slot)
		}
	}
	r.Timer.advance(in.Paused(), out)

	if ends := r.endsDue(); ends != 0 {
		return Change{Over: true, Result: r.finish(ends.first(), out)}
	}
	if r.Check != 0 && r.Awaited == 0 {
		r.begin(in.Paused(), out)
		return Change{Began: true}
	}
	return Change{}
}

func (r *Round) depart(d rules.Departure, out *rules.Events) {
	r.Absent |= only(d.Slot)
	r.unqueue(d.Slot, out)
	if r.AwaitsAway && !d.Final && r.Check.Has(d.Slot) {
		r.Awaited |= only(d.Slot)
	} else {
		r.Leave(d.Slot, out)
	}
}

func (r *Round) endsDue() (ends Reason) {
	if r.Phase == Loading && r.Check == 0 {
		ends |= CheckEmptied
	}
	if r.Phase == InGame {
		if r.Completed.Len > 0 && r.Active&^r.Completed.set() == 0 {
			ends |= AllCompleted
		}
		if r.Active == 0 {
			ends |= AllGone
		}
		if left, timed := r.TimeLeft(); timed && left == 0 {
			ends |= TimeUp
		}
	}
	ends &^= r.Off
	if r.Stopping {
		ends |= StopCalled
	}
	return ends
}

func (r *Round) begin(paused bool, out *rules.Events) {
	r.Phase = InGame
	r.Active, r.Check = r.Check, 0
	r.Number++
	out.Emit(Started{r.Number, r.Active})
	r.Timer.start(paused, out)
}

func (r *Round) finish(reason Reason, out *rules.Events) Result {
	result := Result{Reason: reason, Players: r.Active | r.Check, Completed: r.Completed}
	*r = Round{Off: r.Off, AwaitsAway: r.AwaitsAway, Lobby: r.Lobby, Number: r.Number, Absent: r.Absent, Timer: Timer{Next: r.Timer.Next}}
	if reason == StopCalled || reason == CheckEmptied {
		out.Emit(Stopped{result})
	} else {
		out.Emit(Ended{result})
	}
	return result
}
