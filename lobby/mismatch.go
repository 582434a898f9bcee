package lobby

import (
	"fmt"
	"strings"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/lockstep"
)

// maxMessage is the size in bytes of the largest message that a link carries.
const maxMessage = 16379

// withMatch returns the game with a loaded match's content in its fingerprint.
func (g Game) withMatch(match *content.Set) Game {
	g.match = match
	g.Fingerprint.Match = match.Hash()
	return g
}

// lastSketch spares a host the making of one sketch for each guest.
type lastSketch struct {
	hash   content.Hash
	sketch Sketch
}

func (l *lastSketch) of(set *content.Set) Sketch {
	if l.sketch == nil || l.hash != set.Hash() {
		l.hash, l.sketch = set.Hash(), sketchOf(set)
	}
	return l.sketch
}

// ContentSketch returns the sketch of the content that the lobby has.
func (g Game) ContentSketch() Sketch { return g.last.of(g.content) }

// MatchSketch returns the sketch of the loaded match's content, if there is one.
func (g Game) MatchSketch() Sketch {
	if g.match == nil {
		return nil
	}
	return g.last.of(g.match)
}

// PlanFor returns the plan as it goes to one guest: with as much as fits of the sketch that
// the guest needs to explain a refusal. Its hello shows whether the content differs, but only the
// guest will know that of the match.
func (g Game) PlanFor(guest Hello, plan Plan) Plan {
	var files Sketch
	if guest.Fingerprint.Content != g.Fingerprint.Content {
		files = g.ContentSketch()
	} else {
		files = g.MatchSketch()
	}
	const keyAndLength = 4
	room := max(0, maxMessage-len(Encode(plan))-keyAndLength)
	plan.Files = files[:min(len(files), room)]
	return plan
}

// MatchMismatch is why a new host cannot carry on the run of a survivor that has loaded another match.
func (g Game) MatchMismatch(survivor Hello) error {
	found := []string{fmt.Sprintf("the match's content is %.12s in the run and %.12s here", survivor.Match, g.Fingerprint.Match)}
	found = append(found, survivor.Files.differences(g.match, "here", "in the run")...)
	return fmt.Errorf("%w: %s", ErrMismatch, strings.Join(found, "; "))
}

// objection tells a guest with another fingerprint why a matchmade room, which sends it no plan,
// goes on without it.
func (g Game) objection(guest Hello) string {
	if guest.Fingerprint.Int32 != g.Fingerprint.Int32 {
		return intSizes(g.Fingerprint, guest.Fingerprint)
	}
	found := []string{"this player has another version or other content than the match"}
	if guest.Position == (lockstep.Position{}) { // or the sketch is of its run's match
		found = append(found, guest.Files.differences(g.content, "on the host", "here")...)
	}
	return strings.Join(found, "; ")
}
