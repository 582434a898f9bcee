package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

func TestTheKitAcceptsTheSpec(t *testing.T) {
	spec, err := Rules{}.Spec().Resolve()
	require.NoError(t, err)
	assert.Equal(t, "coopdemo", spec.Name)
	assert.Equal(t, []int{1, 16}, []int{spec.MinPlayers, spec.MaxPlayers})
}

func TestCodecsRefuseWhatIsOutOfRange(t *testing.T) {
	for _, held := range []Held{{X: StickMax + 1}, {Y: -128}} {
		_, err := HeldCodec.Encode(held)
		assert.ErrorContains(t, err, "the stick is at")
	}
	_, err := AnswerCodec.Encode(Answer{Offer: 1, Option: OfferSize})
	assert.ErrorContains(t, err, "the option is 3")
}

func TestNewRefusesABadSetup(t *testing.T) {
	for _, junk := range [][]byte{[]byte("junk"), {0xf6}, {0xa0}, append(Settings{Steps: 9}.Encode(), 0)} {
		s := setup(t, 1, 1)
		s.Settings = junk
		_, err := Rules{}.New(s, nil)
		assert.ErrorContains(t, err, "settings", "%x", junk)
	}
	for _, n := range []int{0, 17} {
		_, err := Rules{}.New(setup(t, 1, n), nil)
		assert.ErrorContains(t, err, "1 to 16 players")
	}
}

func TestAPickChoosesTheHero(t *testing.T) {
	s := setup(t, 1, 2)
	s.Players[0].Pick, s.Players[1].Pick = "knight", "nobody"
	tb := newTable(t, s)
	knight := tb.Heroes[0]
	assert.Equal(t, "blades", tb.Catalog.Weapons[knight.Weapons[0].Kind].ID)
	assert.Equal(t, tb.Catalog.Heroes[knight.Kind].Health, knight.Health)
	assert.Positive(t, knight.Bonus.Armor)
	assert.Zero(t, tb.Heroes[1].Kind, "an unknown pick gets the first hero")
}

func TestLocalEventsAreOnePlayersView(t *testing.T) {
	me := rules.Local{Slot: 1, Names: []string{"Ada", "Bo"}}
	for _, c := range []struct{ emitted, seen rules.Event }{
		{Offered{Slot: 0}, nil},
		{Upgraded{Slot: 0}, nil},
		{Offered{Slot: 1}, Offered{Slot: 1}},
		{Upgraded{Slot: 1}, Upgraded{Slot: 1}},
		{Left{Slot: 0}, Left{Slot: 0, Name: "Ada"}},
		{Joined{Slot: 0}, Joined{Slot: 0, Name: "Ada"}},
		{Downed{Slot: 1}, Downed{1, "Bo"}},
		{Revived{Slot: 0}, Revived{0, "Ada"}},
		{Left{Slot: 5}, Left{Slot: 5}},
		{LevelReached{2}, LevelReached{2}},
	} {
		seen, shown := Rules{}.LocalEvent(c.emitted, me)
		if assert.Equal(t, c.seen != nil, shown, "%#v", c.emitted) && shown {
			assert.Equal(t, c.seen, seen)
		}
	}
}
