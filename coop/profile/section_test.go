package profile_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
)

// oldPet and newPet are one type in two builds.
type oldPet struct {
	Level  int
	Tricks map[string]struct{ Skill int }
}

type newPet struct {
	Level  int
	Colour string
	Tricks map[string]newTrick
}

type newTrick struct{ Skill, Flair int }

type decimal struct{}

func (decimal) Encode(n int, _ []byte) ([]byte, error) {
	if n < 0 {
		return nil, errors.New("below zero")
	}
	return []byte(strconv.Itoa(n)), nil
}
func (decimal) Decode(data []byte) (int, error) { return strconv.Atoi(string(data)) }

var (
	oldPets = profile.MustRegister[oldPet]("pets", nil)
	notes   = profile.MustRegister[string]("notes", nil)
	scores  = profile.MustRegister[int]("scores", decimal{})
)

func put(section profile.SectionID, name, value string) profile.Edit {
	return profile.Edit{Section: section, Name: name, Op: profile.OpPut, Value: []byte(value)}
}

func TestAnIdHasOneCodec(t *testing.T) {
	for _, id := range []profile.SectionID{"pets", "coop.quests", ""} {
		_, err := profile.Register[int](id, nil)
		assert.ErrorIs(t, err, profile.ErrInvalid, id)
	}
	assert.Panics(t, func() { profile.MustRegister[int]("pets", nil) })
	_, err := profile.Register[struct{ F func() }]("funcs", nil)
	assert.ErrorContains(t, err, "F")
}

func TestAGamesOwnSection(t *testing.T) {
	simulate(t, func(w world) {
		w.behindItsBack(ann, profile.Write{Edits: []profile.Edit{put("scores", "odd", "x")}})
		p := w.cold(ann)
		_, err := scores.Get(p.Profile, "a")
		assert.ErrorIs(w, err, profile.ErrCold)
		assert.ErrorIs(w, p.Save(scores.Put("a", 1)), profile.ErrCold)
		p.store.SetFaults(nil)
		p.warm()

		p.save(scores.Put("b", 2), scores.Put("a", 1), scores.Put("c", 3), scores.Remove("c"))
		assert.ErrorContains(w, p.Save(scores.Put("a", -1)), "below zero")
		assert.ErrorIs(w, p.Save(scores.Put("odd", 1)), strconv.ErrSyntax, "what cannot be read is not replaced")
		assert.ErrorIs(w, p.Save(notes.Put("long", strings.Repeat("x", profile.MaxValue))), profile.ErrInvalid)
		p.close()

		p = w.open(ann)
		assert.Equal(w, []string{"a", "b", "odd"}, scores.Names(p.Profile))
		for name, want := range map[string]int{"a": 1, "b": 2, "c": 0} {
			got, err := scores.Get(p.Profile, name)
			require.NoError(w, err)
			assert.Equal(w, want, got)
		}
	})
}

func TestTheShippedSections(t *testing.T) {
	simulate(t, func(w world) {
		p := w.open(ann)
		p.save(profile.Unlock("mage"), profile.Unlock("bard"), profile.Best("wave", 4), profile.Best("wave", 2),
			profile.AdvanceQuest("rats", 2), profile.AdvanceQuest("rats", 3), profile.FinishQuest("rats"),
			profile.AdvanceQuest("ferry", 2), profile.ResetQuest("ferry"), profile.Discover("cave"),
			profile.Collect("cap"), profile.Wear("head", "cap"), profile.Wear("feet", "boots"), profile.Wear("feet", ""), profile.Miss("chest"))
		for range 2 {
			rats, done := p.Quest("rats")
			ferry, ferried := p.Quest("ferry")
			assert.Equal(w, []int64{5, 0, 4, 1}, []int64{rats, ferry, p.Counter("wave"), p.Pity("chest")})
			assert.Equal(w, []bool{true, true, true, true}, []bool{done, p.Unlocked("mage"), p.Discovered("cave"), p.Collected("cap")})
			assert.Equal(w, []bool{false, false, false, false}, []bool{ferried, p.Unlocked("cave"), p.Discovered("cap"), p.Collected("mage")})
			assert.Equal(w, [][]string{{"bard", "mage"}, {"cave"}, {"cap"}, {"cap", ""}},
				[][]string{p.Unlocks(), p.Discoveries(), p.Wardrobe(), {p.Worn("head"), p.Worn("feet")}})
			p.close()
			p = w.open(ann)
		}
		assert.Len(w, w.stored(ann).Entries, 9, "what is zero is not stored")
	})
}

func TestAnOldBuildKeepsWhatANewOneWrote(t *testing.T) {
	simulate(t, func(w world) {
		codec, err := profile.CBOR[newPet]()
		require.NoError(w, err)
		pet := func(level, skill int) string {
			data, err := codec.Encode(newPet{level, "red", map[string]newTrick{"sit": {skill, 9}}}, nil)
			require.NoError(w, err)
			return string(data)
		}
		// One of a kind that is not known, and a friend. Each has a further field, as has the whole.
		ties := func(friend string) string {
			return "\x02\x25" + strings.Repeat("\x01", 32) + "\x09\x00new" + "\x27" + strings.Repeat("\x02", 32) + "\x01\x02" + friend + "new" + "tail"
		}
		newBuild := func(n byte, look, friend string) []profile.Edit {
			number := string(2 * n)
			return []profile.Edit{
				put("coop.guild-hall", "x", "\xff\x00"), put("coop.pity", "chest", "\x00new"), put("coop.progression", "experience", number+"new"),
				put("coop.progression", "prestige", "\x06"), put("coop.ties", "all", ties(friend)), put("coop.wardrobe.worn", "head", "\x03"+look+"dyed"),
				put("garden", "roses", "\x00\x01\x02"), put("pets", "rex", pet(int(n), int(n))), put("pets", "tom", "not even CBOR"),
			}
		}
		stored := func() (edits []profile.Edit) {
			for _, e := range w.stored(ann).Entries {
				edits = append(edits, put(e.Section, e.Name, string(e.Value)))
			}
			return edits
		}
		w.behindItsBack(ann, profile.Write{Edits: newBuild(1, "cap", "Bo")})

		p := w.open(ann)
		rex, err := oldPets.Get(p.Profile, "rex")
		require.NoError(w, err)
		p.save(oldPets.Put("rex", rex))
		assert.Zero(w, p.Stats().Unsaved)
		p.post("a", coins(1))
		export, err := p.Export(w.Context())
		require.NoError(w, err)
		p.close()
		assert.Equal(w, newBuild(1, "cap", "Bo"), stored())

		w = w.elsewhere()
		_, err = profile.Import(w.Context(), w.store(), export, profile.ImportOptions{})
		require.NoError(w, err)
		assert.Equal(w, newBuild(1, "cap", "Bo"), stored())

		p = w.open(ann)
		rex.Level, rex.Tricks["sit"] = 2, struct{ Skill int }{2}
		p.save(oldPets.Put("rex", rex), profile.GainExperience(1), profile.Wear("head", "hat"), profile.Miss("chest"))
		p.post("b", profile.Hit("chest"))
		require.Len(w, p.Ties(), 1)
		p.ok(p.SetTie(profile.Tie{Player: p.Ties()[0].Player, Kind: profile.Friend, Name: "Cy"}))
		p.close()
		assert.Equal(w, newBuild(2, "hat", "Cy"), stored())
	})
}

func TestCBORCarriesFieldsAndNotWhatWasRemoved(t *testing.T) {
	type before struct {
		Bag map[int]int `cbor:"1,keyasint"`
	}
	type after struct {
		Bag  map[int]int `cbor:"1,keyasint"`
		Mood int         `cbor:"2,keyasint"`
	}
	older, err := profile.CBOR[before]()
	require.NoError(t, err)
	newer, err := profile.CBOR[after]()
	require.NoError(t, err)
	old, err := newer.Encode(after{map[int]int{1: 1, 2: 2}, 7}, nil)
	require.NoError(t, err)
	want, err := newer.Encode(after{map[int]int{2: 2, -3: 3}, 7}, nil)
	require.NoError(t, err)
	got, err := older.Encode(before{map[int]int{2: 2, -3: 3}}, old)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestANewerFieldIsCarriedUnderAKeyOfAnyType(t *testing.T) {
	type (
		cell    struct{ X, Y int }
		oldCrop struct{ Age int }
		newCrop struct{ Age, Water int }
	)
	older, err := profile.CBOR[map[cell]oldCrop]()
	require.NoError(t, err)
	newer, err := profile.CBOR[map[cell]newCrop]()
	require.NoError(t, err)
	stored, err := newer.Encode(map[cell]newCrop{{1, 2}: {1, 7}, {300, 0}: {1, 8}, {-5, 5}: {1, 9}}, nil)
	require.NoError(t, err)

	stored, err = older.Encode(map[cell]oldCrop{{1, 2}: {2}, {300, 0}: {1}}, stored)
	require.NoError(t, err)
	want, err := newer.Encode(map[cell]newCrop{{1, 2}: {2, 7}, {300, 0}: {1, 8}}, nil)
	require.NoError(t, err)
	assert.Equal(t, want, stored)
}
