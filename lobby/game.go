package lobby

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Sizes in bytes. Together they keep a full plan within one link message.
const (
	// MaxLoadout is the size of a player's largest loadout.
	MaxLoadout = 768
	// MaxSettings is the size of the host's largest settings.
	MaxSettings = 1024

	maxText = 64
)

// MemberID names a member of a room for as long as it stays.
type MemberID = signal.MemberID

// Game is what one peer brings to a lobby.
type Game struct {
	MinPlayers, MaxPlayers int
	// Picks is never empty, and its first is the fallback.
	Picks       []string
	Fingerprint Fingerprint

	// content and match are the sets that the fingerprint has the hashes of.
	content, match *content.Set
	// last is shared by the copies of a game.
	last *lastSketch
}

// NewGame describes a game from its spec, its content and its picks.
func NewGame(spec rules.Spec, c *content.Set, picks []string) (Game, error) {
	spec, err := spec.Resolve()
	if err != nil {
		return Game{}, err
	}
	if len(picks) == 0 {
		return Game{}, errors.New("the game offers no picks")
	}
	for _, pick := range picks {
		if len(pick) > maxText || !utf8.ValidString(pick) {
			return Game{}, fmt.Errorf("the pick %.80q is not UTF-8 of at most %d bytes", pick, maxText)
		}
	}
	return Game{
		MinPlayers: spec.MinPlayers, MaxPlayers: spec.MaxPlayers, Picks: picks,
		Fingerprint: fingerprintOf(spec, c, strconv.IntSize), content: c, last: &lastSketch{},
	}, nil
}

// Content returns what a run of this game is played with: the match's, if one is loaded.
func (g Game) Content() *content.Set { return cmp.Or(g.match, g.content) }

// settle returns a pick, or the fallback if the game does not offer it.
func (g Game) settle(pick string) string {
	if slices.Contains(g.Picks, pick) {
		return pick
	}
	return g.Picks[0]
}
