package profile

import "github.com/coopkit/coopkit/coop/profile/internal/wire"

// The shipped sections. One that a game never changes stores nothing.
const (
	progressionSection SectionID = "coop.progression"
	unlockSection      SectionID = "coop.unlocks"
	counterSection     SectionID = "coop.counters"
	questSection       SectionID = "coop.quests"
	questDoneSection   SectionID = "coop.quests.done"
	explorationSection SectionID = "coop.exploration"
	wardrobeSection    SectionID = "coop.wardrobe"
	wornSection        SectionID = "coop.wardrobe.worn"
	pitySection        SectionID = "coop.pity"
)

// GainExperience adds to the player's experience.
func GainExperience(n int64) Change { return editing(progressionSection, "experience", OpAdd, n) }

// Experience returns all the experience that the player has gained.
func (p *Profile) Experience() int64 { return p.replica.number(progressionSection, "experience") }

// CountRun adds one to the runs that the player has finished.
func CountRun() Change { return editing(progressionSection, "runs", OpAdd, 1) }

// Runs returns how many runs the player has finished.
func (p *Profile) Runs() int64 { return p.replica.number(progressionSection, "runs") }

// Unlock gives the player something for good, such as a hero or a mode.
func Unlock(name string) Change { return editing(unlockSection, name, OpRaise, 1) }

// Unlocked reports whether the player has an unlock.
func (p *Profile) Unlocked(name string) bool { return p.replica.number(unlockSection, name) != 0 }

// Unlocks returns the player's unlocks, sorted.
func (p *Profile) Unlocks() []string { return p.replica.names(unlockSection, true) }

// Count adds to a counter that the game names.
func Count(counter string, n int64) Change { return editing(counterSection, counter, OpAdd, n) }

// Best raises a counter to n, if it is lower.
func Best(counter string, n int64) Change { return editing(counterSection, counter, OpRaise, n) }

// Counter returns what [Count] and [Best] have made of a counter.
func (p *Profile) Counter(counter string) int64 { return p.replica.number(counterSection, counter) }

// AdvanceQuest adds to the progress of a quest, or of an objective with a name of its own.
func AdvanceQuest(quest string, n int64) Change { return editing(questSection, quest, OpAdd, n) }

// ResetQuest takes a quest's progress back to zero. One that is done stays so.
func ResetQuest(quest string) Change { return editing(questSection, quest, OpSet, 0) }

// FinishQuest marks a quest as done. Post it with the quest's reward.
func FinishQuest(quest string) Change { return editing(questDoneSection, quest, OpRaise, 1) }

// Quest returns how far a quest has come.
func (p *Profile) Quest(quest string) (progress int64, done bool) {
	return p.replica.number(questSection, quest), p.replica.number(questDoneSection, quest) != 0
}

// Discover marks a place as found.
func Discover(place string) Change { return editing(explorationSection, place, OpRaise, 1) }

// Discovered reports whether the player has found a place.
func (p *Profile) Discovered(place string) bool {
	return p.replica.number(explorationSection, place) != 0
}

// Discoveries returns the places that the player has found, sorted.
func (p *Profile) Discoveries() []string { return p.replica.names(explorationSection, true) }

// Collect adds a look to the player's wardrobe.
func Collect(look string) Change { return editing(wardrobeSection, look, OpRaise, 1) }

// Collected reports whether a look is in the wardrobe.
func (p *Profile) Collected(look string) bool { return p.replica.number(wardrobeSection, look) != 0 }

// Wardrobe returns the looks that the player has collected, sorted.
func (p *Profile) Wardrobe() []string { return p.replica.names(wardrobeSection, true) }

// Wear puts a look on a part, such as "head", or with no look bares it. Whether the look
// must have been collected is the game's rule.
func Wear(part, look string) Change {
	c := Change{edit: Edit{Section: wornSection, Name: part, Op: OpText, Value: []byte(look)}}
	if look != "" {
		c.err = checkName("look", look)
	}
	return c
}

// Worn returns the look on a part, if there is one.
func (p *Profile) Worn(part string) string {
	value, _ := p.replica.entry(wornSection, part)
	return (&wire.Reader{Rest: value}).Text()
}

// Miss counts a draw from a table that did not give the prize.
func Miss(table string) Change { return editing(pitySection, table, OpAdd, 1) }

// Hit ends a table's streak of misses. Post it with the prize.
func Hit(table string) Change { return editing(pitySection, table, OpSet, 0) }

// Pity returns the misses of a table since its last hit.
func (p *Profile) Pity(table string) int64 { return p.replica.number(pitySection, table) }
