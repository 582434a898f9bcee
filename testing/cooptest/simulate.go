package cooptest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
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
	// and may look at the player and answer for it. Players come and go, so take the
	// state and the slot from p.Debug(). The state is nil while a player has no run.
	Play func(p *Player[G], random *rand.Rand) Move
}

// Move is a player's input in one frame of a simulation, or one step of a sync test.
type Move struct {
	// Held, unless nil, replaces the held input.
	Held    any
	Pressed uint32
	// Command, unless nil, is given as one.
	Command any
	// Message, unless nil, is sent to all, on the seeds of a simulation that have messages.
	Message any
}

// Run plays one seed, which chooses the players and the faults:
//
//   - In the network: loss, duplication, partitions one way and both, pulled cables,
//     changes of address, narrow paths, and outages of up to the grace.
//   - Among the players: freezes, starved processors, kills, restarts, leavers, joiners,
//     spectators and kicks.
//   - A server that is unreachable, dead for a while or restarted.
//
// Each player has a flow and a profile. Half of the seeds end the run on a step of their
// choice, and some then play a rematch. One in eight has several players at a machine,
// content to fetch, messages, changes of pace, and guests who sit out.
//
// Throughout, it checks that peers of one term simulate the same input for each step,
// that a term has one host, and that a run id has one result. Then it repairs the
// network, and checks the following:
//
//   - Each seat plays on, or has failed for a reason that the faults explain. A desync, a
//     panic or an outage within the grace is never such a reason.
//   - A player who kept its seat has had each press, command and reward exactly once. The
//     simulator holds back a press while 1,024 wait.
//   - Messages arrived in order and never twice, and all of them unless an outage was
//     long.
//
// A failure prints the seed and a transcript.
func (s Simulation[G]) Run(t TB, seed uint64) {
	t.Helper()
	w := &world[G]{
		Simulation: s, TB: t, seed: seed, random: rand.New(rand.NewPCG(seed, 5)),
		scenario: rand.New(rand.NewPCG(seed, 6)), social: rand.New(rand.NewPCG(seed, 7)),
		results: map[coop.RunID]result{}, players: map[coop.RunID][]coop.PlayerKey{}, ends: map[coop.RunID]timeUp{},
		digests: map[lineage]map[rules.Step]uint64{}, hosts: map[coop.Term]rules.Slot{0: 0},
	}
	defer w.leave()
	w.table = &Table[G]{t: w, seed: seed}
	w.table.Network = NewNetwork(&w.table.ticker, NetworkOptions{Seed: seed})
	w.gather()
	w.table.OnFrame = w.play
	for range 1 + w.random.IntN(7) {
		w.pass(w.upTo(4 * time.Second))
		w.fault()
		w.rareEvent()
		w.socialEvent()
		switch seed % 10 {
		case 8:
			w.narrow()
		case 9:
			w.starve()
		}
	}
	w.pass(w.upTo(4 * time.Second))
	w.heal()
	w.checkEndings()
	w.checkActions()
	w.checkRewards()
	w.checkTalk()
}

func (w *world[G]) leave() {
	for _, p := range w.programs {
		p.Leave()
		if p.earlier == nil {
			_ = p.history.profile.Close() // its store is in memory
		}
	}
}

// world is one seed of a simulation. It is its table's TB, so that the table's
// own failures print the transcript too.
type world[G any] struct {
	Simulation[G]
	TB
	seed   uint64
	random *rand.Rand
	// scenario chooses the runs' length, the long outages and the rematches.
	scenario *rand.Rand
	// social chooses what a sociable seed adds.
	social *rand.Rand
	endAt  rules.Step
	table  *Table[G]
	spec   rules.Spec

	programs []*program[G]
	// repairs undo the faults that last a while.
	repairs []repair
	// serverAway is how long the server has been out of reach, in all.
	serverAway time.Duration
	// reachableAt is when the last such outage ends.
	reachableAt time.Duration
	// roomBackBy is when the members have had time to undo the last restart.
	roomBackBy time.Duration
	// endingLost says that a later life ended the room, by replacing a host that alone had the last step.
	endingLost bool

	digests    map[lineage]map[rules.Step]uint64
	results    map[coop.RunID]result
	players    map[coop.RunID][]coop.PlayerKey
	ends       map[coop.RunID]timeUp
	hosts      map[coop.Term]rules.Slot
	transcript strings.Builder
}

// lineage is one host's stretch of a run. Fork is zero unless a player has gone on alone.
type lineage struct {
	seed uint64
	term coop.Term
	fork coop.RunID
}

// program is one life of a player.
type program[G any] struct {
	*Player[G]
	witness *witness[G]
	// earlier is the life whose token it came with.
	earlier  *program[G]
	watching bool
	flow     *flow.Flow
	history  history
	talk     talk
	// couch counts its further players, and founder says that it was there before the first start.
	couch   int
	founder bool
	// member is its id in the room, once it has one.
	member coop.MemberID
	// startedAt is when it began to play, and killedAt is zero unless it was killed.
	startedAt, killedAt time.Duration
	// term is that of the last step that it simulated.
	term coop.Term

	asked                  coop.Stats
	read                   int
	reconnecting, roomless bool
	// These are what may make a failure true.
	kicked, replaced, left bool
	trouble                time.Duration
	// dismissed says that a run's host has kicked it, whether or not it has heard.
	dismissed bool
	// othersLost says that at some time no other program could have been its host.
	othersLost bool
	// early says that it failed as a newcomer, before a restarted server had the room.
	early bool
	// crowdedOut says that, as it failed, those before it in the lobby were enough for every slot.
	crowdedOut bool
}

func (p *program[G]) alive() bool { return !p.killed && !p.left && p.failed.Reason == "" }

// Cleanup keeps nothing, so that a test of many seeds does not keep their tables.
func (w *world[G]) Cleanup(func()) {}

func (w *world[G]) Fatalf(format string, args ...any) {
	w.Helper()
	w.TB.Fatalf("seed %d: %s\n%s", w.seed, fmt.Sprintf(format, args...), &w.transcript)
}

func (w *world[G]) log(format string, args ...any) {
	fmt.Fprintf(&w.transcript, "%8.3f s  %s\n", w.table.Now().Seconds(), fmt.Sprintf(format, args...))
}

func (w *world[G]) upTo(d time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(d/time.Millisecond))) * time.Millisecond
}

// add returns a new player's first life, or with an earlier one its next.
func (w *world[G]) add(earlier *program[G]) *program[G] {
	p := &program[G]{earlier: earlier}
	p.witness = &witness[G]{CoopRules: w.Rules(w.seed), endAt: w.endAt, traces: map[*G]*trace{}, given: map[giver]*actions{}}
	p.history.profile = w.profileOf(p)
	// Predicted steps would get into the trace.
	p.Player = w.table.Add(p.witness, w.withContent(p, coop.Options{Content: w.Content, Identity: p.history.profile, PredictionBudget: -1}))
	p.flow = flow.Install(p.Client, flow.Options{Services: w.careerOf(p).Services()})
	p.flow.Request(flow.EventReady)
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
	if w.scenario.IntN(2) == 0 {
		w.endAt = rules.Step(1 + w.scenario.IntN(20*w.spec.StepRate))
	}
	host := w.add(nil)
	host.Host(coop.HostOptions{Settings: w.Settings, Couch: w.couchFor(host, w.spec.MaxPlayers-players)})
	w.table.untilOrFailure("the room is open", func() bool { return host.Lobby().Code != "" })
	w.table.Code = host.Lobby().Code
	for range players - 1 {
		guest := w.add(nil)
		spare := w.spec.MaxPlayers - players - (w.people() - len(w.programs))
		guest.Join(string(w.table.Code), coop.JoinOptions{Couch: w.couchFor(guest, spare)})
	}
	w.table.untilOrFailure("all players are linked", func() bool { return host.linked() == w.people() })
	for _, p := range w.programs {
		p.founder = true
	}
	w.log("%d players start, with a grace of %v", players, w.spec.Grace)
	host.Start()
}

func (w *world[G]) play(player *Player[G]) {
	p := w.programs[player.Index]
	if !p.alive() || p.Phase() != coop.PhaseRunning || p.watching {
		return
	}
	for i := range max(1, len(p.history.slots())) {
		w.playAs(p, rules.LocalIndex(i))
	}
}

func (w *world[G]) playAs(p *program[G], index rules.LocalIndex) {
	move, given := w.Play(p.Player, w.random), p.witness.givenIn(p.witness.trace.Seed, index)
	if move.Pressed != 0 && w.waitingPresses(p) >= coop.MaxBacklog {
		move.Pressed = 0 // a full queue merges presses, which could then not be counted
	}
	if index == 0 {
		if move.Held != nil {
			p.Held = move.Held
		}
		if move.Pressed != 0 {
			p.Press(move.Pressed)
		}
	} else {
		p.CouchHeld = append(p.CouchHeld, make([]any, max(0, int(index)-len(p.CouchHeld)))...)
		if move.Held != nil {
			p.CouchHeld[index-1] = move.Held
		}
		p.Local(index).Control(coop.Controls{Pressed: move.Pressed})
	}
	given.press(move.Pressed)
	if move.Command != nil && p.Local(index).Command(move.Command) == nil {
		data, _ := w.spec.Command.Append(nil, move.Command) // the client has just done so
		given.Commands = append(given.Commands, string(data))
	}
	w.say(p, move.Message)
}

// waitingPresses returns the most that can wait for a step, of all the players at a program.
func (w *world[G]) waitingPresses(p *program[G]) (n int) {
	trace := p.witness.trace
	for i, slot := range p.history.slots() {
		n -= trace.Slots[slot].pressCount()
		for _, life := range w.programs {
			if life.first() == p.first() {
				n += life.witness.givenIn(trace.Seed, rules.LocalIndex(i)).pressCount()
			}
		}
	}
	return n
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
