package synccheck_test

import (
	"errors"
	"hash/maphash"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/synccheck"
	"github.com/coopkit/coopkit/rules"
)

var brief = synccheck.Options{Steps: 40, Seeds: 1}

// finds demands a report with a step, a field and a cause, each a pattern.
func finds[G any](t *testing.T, r rules.CoopRules[G], step, field, likely string) {
	t.Helper()
	err := synccheck.Check(t, r, brief)
	require.Error(t, err)
	t.Log(err)
	assert.Regexp(t, `^seed 1, `+step+`: `, err.Error())
	assert.Regexp(t, `(?m)^ +`+field, err.Error())
	assert.Regexp(t, `(?m)^Likely cause: `+likely, err.Error())
}

func needsSecondProcess(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("wasm starts no process")
	}
}

// enemyGets is a game that sets a field from something outside its state.
func enemyGets(value func() int64) game[arena] {
	return arenaWith(func(g *arena, _ rules.PlayerInputs, _ *rules.Events) { g.Enemies[1].HP = value() })
}

const secondEnemy = `Enemies\[1\]\.HP: -?\d+, -?\d+$`

func TestMapOrder(t *testing.T) {
	t.Run("in the state", func(t *testing.T) {
		finds(t, arenaWith(func(g *arena, _ rules.PlayerInputs, _ *rules.Events) {
			for _, score := range g.Scores {
				g.Enemies[1].HP = g.Enemies[1].HP%1000*3 + score
			}
		}), "step 7", secondEnemy, "ranging over a map")
	})
	t.Run("in events", func(t *testing.T) {
		type Scored struct{ Who int }
		finds(t, arenaWith(func(g *arena, _ rules.PlayerInputs, out *rules.Events) {
			for who := range g.Scores {
				out.Emit(Scored{who})
			}
		}), "step 7", `events\[0\]\.Scored\.Who: \d, \d$`, "ranging over a map")
	})
	t.Run("in Hash", func(t *testing.T) {
		r := arenaWith(nil)
		r.state.Hash = func(g *arena) (h rules.Hash) {
			for _, score := range g.Scores {
				h = h*31 + rules.Hash(score)
			}
			return h
		}
		finds(t, r, "in New", "Hash: ", "Hash or Save ranges over a map")
	})
}

func TestTheWallClock(t *testing.T) {
	for name, read := range map[string]func() int64{
		"nanoseconds": func() int64 { return time.Now().UnixNano() },
		"seconds":     func() int64 { return time.Now().Unix() },
		"the year":    func() int64 { return int64(time.Now().Year()) },
	} {
		t.Run(name, func(t *testing.T) { finds(t, enemyGets(read), "step 7", secondEnemy, "the wall clock") })
	}
}

func TestGlobalRandomness(t *testing.T) {
	finds(t, enemyGets(rand.Int64), "step 7", secondEnemy, "global randomness")
}

var lastID int64

func nextID() int64 {
	lastID++
	return lastID
}

func TestAPackageVariable(t *testing.T) {
	t.Run("that runs on", func(t *testing.T) {
		needsSecondProcess(t)
		finds(t, enemyGets(nextID), "step 7", secondEnemy, "a package variable")
	})
	t.Run("that New resets", func(t *testing.T) {
		r := enemyGets(nextID)
		begin := r.begin
		r.begin = func(g *arena) {
			begin(g)
			lastID = 0
		}
		finds(t, r, "step 7", `Enemies\[1\]\.HP: 1, 2$`, "a package variable")
	})
}

func TestAFieldThatSaveForgets(t *testing.T) {
	type weapon struct {
		Name     string
		cooldown int
	}
	type hero struct{ Weapons map[string]*weapon }
	finds(t, game[hero]{
		state: byJSON[hero](),
		begin: func(g *hero) { g.Weapons = map[string]*weapon{"left hand": {Name: "bow"}} },
		step: func(g *hero, in rules.PlayerInputs, _ *rules.Events) {
			if in.Step == faultStep {
				g.Weapons["left hand"].cooldown = 30
			}
		},
	}, "step 7", `Weapons\["left hand"\]\.cooldown: 30, 0$`, "a field that Save or Load forgets")
}

func TestCopy(t *testing.T) {
	hurt := arenaWith(func(g *arena, _ rules.PlayerInputs, _ *rules.Events) {
		g.Scores[2]++
		g.Last = []byte{1}
	})
	with := func(change func(dst, src, old *arena)) game[arena] {
		r := hurt
		r.state.Copy = func(dst, src *arena) {
			old := *dst
			copyArena(dst, src)
			change(dst, src, &old)
		}
		return r
	}
	t.Run("shallow", func(t *testing.T) {
		finds(t, with(func(dst, src, _ *arena) { dst.Scores = src.Scores }), "step 7", `Scores\[2\]: 2, 3$`, "a shallow Copy")
	})
	t.Run("forgetful", func(t *testing.T) {
		finds(t, with(func(dst, _, _ *arena) { dst.Last = nil }), "step 7", `len\(Last\): 1, 0$`, "a field that Copy forgets")
	})
	t.Run("stale in a reused dst", func(t *testing.T) {
		finds(t, with(func(dst, src, old *arena) {
			if src.Last == nil {
				dst.Last = old.Last
			}
		}), "step 6", `len\(Last\): 0, 1$`, "a field that Copy forgets, or leaves as it was in a reused dst")
	})
	t.Run("empty for nil", func(t *testing.T) {
		finds(t, with(func(dst, src, _ *arena) { dst.Last = append([]byte{}, src.Last...) }), "in New", `Last: nil, \[\]$`, "Hash sees")
	})
	t.Run("without content", func(t *testing.T) {
		finds(t, with(func(dst, _, _ *arena) { dst.Catalog = nil }), "in New", "the game panicked", "Copy forgets a field that Bind fills")
	})
}

func TestWhatAPredictedStepDoesMustStayInItsCopy(t *testing.T) {
	guesses := int64(0)
	r := game[arena]{begin: func(g *arena) { g.Enemies = []enemy{{}, {}} }, step: func(g *arena, in rules.PlayerInputs, _ *rules.Events) {
		if in.Predicted() {
			guesses++
		}
		g.Enemies[1].HP = guesses
	}}
	finds(t, r, "step 0", secondEnemy, "a predicted step changes a package variable")
}

func TestAPredictedStepMayLeaveWorkOut(t *testing.T) {
	r := arenaWith(func(g *arena, in rules.PlayerInputs, _ *rules.Events) {
		if !in.Predicted() {
			g.Enemies[1].HP++
		}
	})
	assert.NoError(t, synccheck.Check(t, r, brief))
}

// lossy keeps only one of its fields.
type lossy struct{ kept, lost uint8 }

func (l lossy) MarshalBinary() ([]byte, error) { return []byte{l.kept}, nil }

func (l *lossy) UnmarshalBinary(data []byte) error {
	l.kept = data[0]
	return nil
}

func TestAMarshalerThatForgetsAField(t *testing.T) {
	type holder struct{ dice lossy }
	finds(t, game[holder]{step: func(g *holder, in rules.PlayerInputs, _ *rules.Events) {
		g.dice.lost = 0
		if in.Step == faultStep {
			g.dice.lost = 3
		}
	}}, "step 7", `dice\.lost: 3, 0$`, "a field that Save or Load forgets")
}

func TestAStepThatAltersContent(t *testing.T) {
	r := arenaWith(func(g *arena, _ rules.PlayerInputs, _ *rules.Events) { g.Catalog.Damage[1]++ })
	t.Run("of its own", func(t *testing.T) {
		finds(t, r, "step 8", `Catalog\.Damage\[1\]: 3, 2$`, "Step alters content")
	})
	t.Run("that is shared", func(t *testing.T) {
		shared, r := &catalog{Damage: []int64{1, 2}}, r
		r.state.Bind = func(g *arena, _ *content.Set) error {
			g.Catalog = shared
			return nil
		}
		finds(t, r, "step 0", `Catalog\.Damage\[1\]: 2, \d+$`, "Step alters content that all runs share")
	})
}

var processSeed = maphash.MakeSeed()

func seededHash() game[arena] {
	r := arenaWith(nil)
	r.state.Hash = func(g *arena) rules.Hash { return rules.Hash(maphash.Comparable(processSeed, g.Steps)) }
	return r
}

// firstSeedWins keeps the seed of its first run for all later ones.
type firstSeedWins struct {
	game[arena]
	seed *int64
}

func (r firstSeedWins) New(s rules.Setup, out *rules.Events) (*arena, error) {
	if *r.seed == 0 {
		*r.seed = int64(s.Seed)
	}
	g, err := r.game.New(s, out)
	g.Enemies[1].HP = *r.seed
	return g, err
}

func TestWhatEachProcessHasItsOwnOf(t *testing.T) {
	needsSecondProcess(t)
	const hashes, likely = `Hash: \w{16}, \w{16}$`, "a Hash that is seeded for each process"
	for _, name := range []string{"a hash", "a hash", "an odd/name (a+b) [é"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			finds(t, seededHash(), "in New", hashes, likely)
		})
	}
	t.Run("among other calls, in another folder", func(t *testing.T) {
		t.Chdir(t.TempDir())
		require.NoError(t, synccheck.Check(t, arenaWith(nil), brief))
		require.NoError(t, synccheck.Check(t, arenaWith(nil), brief))
		finds(t, seededHash(), "in New", hashes, likely)
	})
	t.Run("a seed in the rules", func(t *testing.T) {
		type seeded struct {
			game[arena]
			seed maphash.Seed
		}
		finds(t, seeded{seededHash(), processSeed}, "in New", hashes, likely)
	})
	t.Run("a value", func(t *testing.T) {
		r := enemyGets(func() int64 { return int64(maphash.String(processSeed, "name")) })
		finds(t, r, "step 7", secondEnemy, "a value that each process has its own of")
	})
	t.Run("what the first run left behind", func(t *testing.T) {
		finds(t, firstSeedWins{arenaWith(nil), new(int64)}, "in New", secondEnemy, "a value that each process has its own of")
	})
	t.Run("the time zone", func(t *testing.T) {
		other, err := time.LoadLocation("Pacific/Chatham")
		if err != nil || runtime.GOOS == "windows" {
			t.Skip("TZ cannot choose a time zone here")
		}
		require.Equal(t, 45, time.Unix(0, 0).In(other).Minute())
		r := enemyGets(func() int64 { return int64(time.Unix(0, 0).Minute()) })
		finds(t, r, "step 7", secondEnemy, "a value that each process has its own of")
	})
}

func TestAStepThatKeepsItsInputs(t *testing.T) {
	finds(t, arenaWith(func(g *arena, in rules.PlayerInputs, _ *rules.Events) { g.Last = in.Inputs[0].Held }),
		"step 7", `Last\[0\]: \d+, \d+$`, "Step keeps a slice of its inputs")
}

func TestAnEventThatPointsIntoTheState(t *testing.T) {
	finds(t, arenaWith(func(g *arena, _ rules.PlayerInputs, out *rules.Events) { out.Emit(&g.Enemies[0]) }),
		"step 8", `events\[0\]\.enemy\.HP: 84, 82$`, "an event points into the state")
}

func TestALocalHalfThatChangesTheState(t *testing.T) {
	const likely = "a function that may only read the state changes it"
	write := func(g *arena) {
		if g.Steps > faultStep {
			g.Enemies[1].HP = 0
		}
	}
	t.Run("Choosing", func(t *testing.T) {
		r := arenaWith(nil)
		r.choosing = write
		finds(t, r, "step 7: the state differs after a call of Choosing\n.*HP", `Enemies\[1\]\.HP: 200, 0$`, likely)
	})
	t.Run("Settled", func(t *testing.T) {
		r := arenaWith(nil)
		r.settled = write
		finds(t, r, "step 7: the state differs after a call of Settled\n.*HP", `Enemies\[1\]\.HP: 200, 0$`, likely)
	})
	t.Run("through a tagged field", func(t *testing.T) {
		r := arenaWith(nil)
		r.choosing = func(g *arena) { g.Catalog.Damage[1] = 5 }
		finds(t, r, "step 0", `Catalog\.Damage\[1\]: 2, 5$`, "one of them changes a cache")
	})
}

func TestWhatCannotBePlayed(t *testing.T) {
	refusing := game[enemy]{spec: rules.Spec{Name: "strict", Held: byteCodec.WithCheck(func(uint8) error { return errors.New("no") })}}
	wrongInput := func(any, rules.Slot, *rand.Rand) synccheck.Move { return synccheck.Move{Held: "left"} }
	crashing := arenaWith(func(*arena, rules.PlayerInputs, *rules.Events) { panic("boom") })
	for want, err := range map[string]error{
		"struct.think is a func":                       synccheck.Check(nil, game[struct{ think func() }]{}, brief),
		"Players is 5, and the game takes from 1 to 4": synccheck.Check(nil, arenaWith(nil), synccheck.Options{Players: 5}),
		"Steps is -1": synccheck.Check(nil, arenaWith(nil), synccheck.Options{Steps: -1}),
		"no random value passes the check of Spec.Held":             synccheck.Check(nil, refusing, brief),
		"Play failed: the value is of type string":                  synccheck.Check(nil, arenaWith(nil), synccheck.Options{Play: wrongInput}),
		"step 7: the run cannot go on\n    the game panicked: boom": synccheck.Check(nil, crashing, brief),
	} {
		assert.ErrorContains(t, err, want)
	}
}
