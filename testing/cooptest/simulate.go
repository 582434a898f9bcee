package cooptest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
)

// Simulation is a game to put through faults, with [Simulation.Run].
type Simulation[G any] struct {
	// Rules returns the rules for one program. The spec must have
	// [rules.Resilient], but for prediction. It may depend on the seed.
	Rules   func(seed uint64) rules.CoopRules[G]
	Content coop.ContentLoader
	// Settings are the host's.
	Settings []byte
	// Play returns a player's input for a frame. It should draw from random only,
	// and may look at the player and answer for it.
	Play func(p *Player[G], random *rand.Rand) Move
}

// Move is a player's input in one frame of a simulation, or one step of a sync test.
type Move struct {
	// Held, unless nil, replaces the held input.
	Held    any
	Pressed uint32
	// Command, unless nil, is given as one.
	Command any
}

// Run plays one seed, which chooses the players and the faults: loss,
// duplication, partitions one way and both, pulled cables, changes of address,
// freezes, kills, restarts, leavers, joiners, spectators, kicks, and a server that
// is away, dead for a while or restarted.
//
// Throughout, it checks that peers of one term simulate the same input for each
// step, and that a term has one host. Then it heals the network, and demands that
// each seat plays on or has failed for a true reason, and that no press or
// command landed twice or was lost to a player who kept its seat. A failure prints
// the seed and a transcript.
func (s Simulation[G]) Run(t TB, seed uint64) {
	t.Helper()
	w := &world[G]{
		Simulation: s, TB: t, seed: seed, random: rand.New(rand.NewPCG(seed, 5)),
		digests: map[coop.Term]map[rules.Step]uint64{}, hosts: map[coop.Term]rules.Slot{0: 0},
	}
	w.table = &Table[G]{t: w}
	w.table.Network = NewNetwork(&w.table.ticker, NetworkOptions{Seed: seed})
	w.gather()
	w.table.OnFrame = w.play
	for range 1 + w.random.IntN(7) {
		w.pass(w.upTo(4 * time.Second))
		w.fault()
	}
	w.pass(w.upTo(4 * time.Second))
	w.heal()
	w.checkEndings()
	w.checkActions()
	for _, p := range w.programs {
		p.Leave()
	}
}

// world is one seed of a simulation. It is its table's TB, so that the table's
// own failures print the transcript too.
type world[G any] struct {
	Simulation[G]
	TB
	seed   uint64
	random *rand.Rand
	table  *Table[G]
	spec   rules.Spec

	programs []*program[G]
	// repairs undo the faults that last a while.
	repairs []repair
	// serverAway is how long the server has been out of reach, in all.
	serverAway time.Duration
	// roomBackBy is when the members have had time to undo the last restart.
	roomBackBy time.Duration

	digests    map[coop.Term]map[rules.Step]uint64
	hosts      map[coop.Term]rules.Slot
	transcript strings.Builder
}

// program is one life of a player.
type program[G any] struct {
	*Player[G]
	witness *witness[G]
	// earlier is the life whose token it came with.
	earlier  *program[G]
	watching bool
	given    actions

	asked   coop.Stats
	read    int
	started bool
	// These are what may make a failure true.
	kicked, replaced, left bool
	trouble                time.Duration
	// othersLost says that at some time no other program could have been its host.
	othersLost bool
	// early says that it failed as a newcomer, before a restarted server had the room.
	early bool
}

func (p *program[G]) alive() bool { return !p.killed && !p.left && p.failed.Reason == "" }

// Cleanup keeps nothing, so that a test of many seeds does not keep their tables.
func (w *world[G]) Cleanup(func()) {}

func (w *world[G]) Fatalf(format string, args ...any) {
	w.Helper()
	w.TB.Fatalf("seed %d: %s\n%s", w.seed, fmt.Sprintf(format, args...), &w.transcript)
}

func (w *world[G]) note(format string, args ...any) {
	fmt.Fprintf(&w.transcript, "%8.3f s  %s\n", w.table.Now().Seconds(), fmt.Sprintf(format, args...))
}

func (w *world[G]) upTo(d time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(d/time.Millisecond))) * time.Millisecond
}

func (w *world[G]) add() *program[G] {
	witness := &witness[G]{CoopRules: w.Rules(w.seed)}
	// Predicted steps would get into the trace.
	p := &program[G]{Player: w.table.Add(witness, coop.Options{Content: w.Content, PredictionBudget: -1}), witness: witness}
	p.Endpoint.SetConditions(Conditions{Delay: w.upTo(40 * time.Millisecond), Jitter: w.upTo(10 * time.Millisecond), Loss: w.random.Float64() / 25})
	w.programs = append(w.programs, p)
	return p
}

// gather fills the lobby and starts. The faults begin at once, in mid-start too.
func (w *world[G]) gather() {
	var err error
	if w.spec, err = w.Rules(w.seed).Spec().Resolve(); err != nil || !w.spec.Netcode.Has(rules.Resilient.Shared()) {
		w.Fatalf("the game needs a valid spec with the resilient preset: %v", err)
	}
	players := max(w.spec.MinPlayers, min(w.spec.MaxPlayers, 2+w.random.IntN(4)))
	host := w.add()
	host.Host(coop.HostOptions{Settings: w.Settings, Seed: w.seed + 1})
	w.table.untilOrFailure("the room is open", func() bool { return host.Lobby().Code != "" })
	w.table.Code = host.Lobby().Code
	for range players - 1 {
		w.add().Join(string(w.table.Code), coop.JoinOptions{})
	}
	w.table.untilOrFailure("all players are linked", func() bool { return host.linked() == players })
	w.note("%d players start", players)
	host.Start()
}

func (w *world[G]) play(player *Player[G]) {
	p := w.programs[player.Index]
	if p.Phase() != coop.PhaseRunning || p.watching {
		return
	}
	move := w.Play(player, w.random)
	if move.Held != nil {
		p.Held = move.Held
	}
	if move.Pressed != 0 {
		p.Press(move.Pressed)
		p.given.press(move.Pressed)
	}
	if move.Command != nil && p.Command(move.Command) == nil {
		data, _ := w.spec.Command.Append(nil, move.Command) // the client has just done so
		p.given.Commands = append(p.given.Commands, string(data))
	}
}

// pass lets time go by, and watches every frame.
func (w *world[G]) pass(d time.Duration) {
	for end := w.table.Now() + d; w.table.Now() < end; {
		w.table.Advance(FrameInterval)
		w.repair(w.table.Now())
		for _, p := range w.programs {
			w.observe(p)
		}
	}
}
