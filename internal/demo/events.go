package demo

import "github.com/coopkit/coopkit/rules"

// Events are for sounds and messages. What happens many times a second, such
// as a hit, is no event: a view reads it from the state.

// WaveBegan announces a wave, numbered from 1.
type WaveBegan struct {
	Number int32
	Name   string
	Boss   bool
}

// LevelReached says that the team has gained a level.
type LevelReached struct{ Level int32 }

// Offered says that an offer has opened. Only its player sees it.
type Offered struct {
	Slot   rules.Slot
	Number uint32
	Cards  [OfferSize]Card
}

// Upgraded says that an offer has closed. Only its player sees it.
type Upgraded struct {
	Slot rules.Slot
	Card Card
	// Automatic says that the player let the offer run out.
	Automatic bool
}

// Dashed says that a hero has begun a dash. It is an event so that its player hears it on the key press.
type Dashed struct{ Slot rules.Slot }

// Downed says that a hero has fallen. LocalEvent fills in the player's name.
type Downed struct {
	Slot rules.Slot
	Name string
}

// Revived says that a hero stands again. LocalEvent fills in the player's name.
type Revived struct {
	Slot rules.Slot
	Name string
}

// Left says that a player has left. LocalEvent fills in the name.
type Left struct {
	Slot rules.Slot
	Name string
	// Final is false for a player who may be back.
	Final bool
}

// Joined says that a player has come in. LocalEvent fills in the name.
type Joined struct {
	Slot      rules.Slot
	Name      string
	Returning bool
}

// AttemptEnded is a win or a loss that does not end the run, because
// [Settings.Steps] fixes its length.
type AttemptEnded struct{ Outcome string }

// The outcomes of [rules.Ended] and [AttemptEnded].
const (
	Won  = "won"
	Lost = "lost"
	// Finished ends a run that has reached [Settings.Steps].
	Finished = "finished"
	// Ranked ends a timed run whose rounds have all been played.
	Ranked = "ranked"
)
