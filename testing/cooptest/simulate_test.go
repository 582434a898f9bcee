package cooptest_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

var (
	firstSeed = flag.Uint64("first", 0, "the simulator's first seed")
	seeds     = flag.Uint64("seeds", 40, "how many seeds the simulator runs")
)

// seeded is the test game with settings that a seed chooses.
type seeded struct {
	testgame.Rules
	seed uint64
}

func (s seeded) Spec() rules.Spec {
	random := rand.New(rand.NewPCG(s.seed, 0))
	spec := s.Rules.Spec()
	spec.Netcode, spec.MaxPlayers = rules.Resilient, 3+random.IntN(4)
	spec.StepRate, spec.HashInterval = []int{20, 30, 60}[random.IntN(3)], 20+random.IntN(60)
	spec.Grace = []time.Duration{20 * time.Second, 2 * time.Minute}[random.IntN(2)]
	return spec
}

var simulation = cooptest.Simulation[testgame.Game]{
	Rules: func(seed uint64) rules.CoopRules[testgame.Game] { return seeded{seed: seed} },
	Play: func(p *cooptest.Player[testgame.Game], random *rand.Rand) (move cooptest.Move) {
		switch random.IntN(48) {
		case 6:
			move.Message = testgame.Chat{Text: fmt.Sprint(p.Index, " at ", p.Stats().Step)}
		case 0, 1, 2:
			move.Held = testgame.Held{Walk: int8(random.IntN(3) - 1)}
		case 3, 4:
			move.Pressed = testgame.ButtonCount
		case 5:
			move.Command = testgame.Command{Text: fmt.Sprint(random.IntN(1000))}
		}
		return move
	},
}

func TestSimulator(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			simulation.Run(t, seed)
		})
	}
}

func TestSimulatorWithAllThatARoomHas(t *testing.T) {
	for i := range *seeds / 4 {
		seed := (*firstSeed+i)*16 + []uint64{2, 15}[i%2]
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			simulation.Run(t, seed)
		})
	}
}

// pasting has room for commands that go as bulk.
type pasting struct{ seeded }

func (p pasting) Spec() rules.Spec {
	spec := p.seeded.Spec()
	spec.Command = rules.CBOR[testgame.Command](8 << 10)
	return spec
}

func TestSimulatorWithLargeCommands(t *testing.T) {
	large := cooptest.Simulation[testgame.Game]{
		Rules: func(seed uint64) rules.CoopRules[testgame.Game] { return pasting{seeded{seed: seed}} },
		Play: func(p *cooptest.Player[testgame.Game], random *rand.Rand) cooptest.Move {
			if random.IntN(400) > 0 {
				return simulation.Play(p, random)
			}
			return cooptest.Move{Command: testgame.Command{Text: fmt.Sprint(random.Perm(random.IntN(1200)))}}
		},
	}
	for seed := *firstSeed; seed < *firstSeed+*seeds/5; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			large.Run(t, seed)
		})
	}
}

// In each of these seeds a fault meets a newcomer's answer on its way.
func TestSeedsThatLoseAnAnswer(t *testing.T) {
	for _, seed := range []uint64{2251, 4652, 7770, 13335, 15553, 16887, 17638} {
		simulation.Run(t, seed)
	}
}

// In each of these an outage meets a run's start or its end.
func TestSeedsThatLostASeatOrAReward(t *testing.T) {
	for _, seed := range []uint64{185, 1267, 1450, 1453, 2321, 2905, 2918, 2985, 2996, 5864, 7072, 7498, 7665, 8117, 12212, 12771, 16198, 16577, 16685, 19335, 24001292, 24006507, 27001538, 29005274, 29008076, 29032681, 30006472, 30038448, 30040066} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { simulation.Run(t, seed) })
	}
}

func TestChatOutlastsAWaitForAHostAsLongAsTheGrace(t *testing.T) { simulation.Run(t, 29031490) }

func TestTwoWhoSwapRolesHearNothingOfTheirLastLink(t *testing.T) { simulation.Run(t, 30075599) }

func TestAHostThatOnlyPassesAnEndingOnIsNotNamedAsItsHost(t *testing.T) { simulation.Run(t, 30070928) }

func TestASuccessorInTheLobbyPullsNoRunThatItHasFinished(t *testing.T) { simulation.Run(t, 32014556) }

func TestAGuestThatCaughtUpInAnOutageOfTheServerTakesOver(t *testing.T) { simulation.Run(t, 32005243) }

func TestAnOldHostKeepsItsLongerGraceThroughASecondMigration(t *testing.T) {
	simulation.Run(t, 32076401)
}

func TestASuccessorFromADeadLineagePullsTheLastSteps(t *testing.T) { simulation.Run(t, 34000795) }

func TestASuccessorThatIsANewcomerTurnsAwayOneTooMany(t *testing.T) { simulation.Run(t, 36044127) }

func TestAnEndingOutlivesItsHostAndTheServer(t *testing.T) { simulation.Run(t, 38005186) }

func TestASlowLifeTakesTheSeatFromALaterOne(t *testing.T) { simulation.Run(t, 40003784) }

func TestGuestsThatAreStillCatchingUpOutliveAHostThatLeavesAtTheEnd(t *testing.T) {
	simulation.Run(t, 42001778)
}

func TestASuccessorThatStartedAnotherRunJoinsTheRooms(t *testing.T) { simulation.Run(t, 46032050) }

func TestACouchThatMissesTheStartComesInWhole(t *testing.T) { simulation.Run(t, 48025666) }

func TestALaterLifeIsHeldToTheStepsOfItsFork(t *testing.T) { simulation.Run(t, 48031724) }

func TestAFlowComesBackIntoARunThatWasLost(t *testing.T) { simulation.Run(t, 48050610) }

func TestAGuestThatSampledFarAheadOutlastsASlowerPace(t *testing.T) { simulation.Run(t, 48095999) }

func TestASuccessorThatMissedARunPassesItsEndingOn(t *testing.T) { simulation.Run(t, 52078777) }

func TestAPlayerWhoOutlivesAnEndingIsPaidAtItsOwn(t *testing.T) { simulation.Run(t, 54005725) }

func TestAGuestsReportCrossesAReloadAtTheEnd(t *testing.T) { simulation.Run(t, 54087796) }

func TestAGuestFindsThatItCameTooLateAsItsHostMovesOn(t *testing.T) { simulation.Run(t, 58021354) }

func TestASuccessorWithNoPartInAnEndedRunOpensTheLobby(t *testing.T) { simulation.Run(t, 60096142) }

func TestAFlowWithNoRunYetOutwaitsAHostThatIsAway(t *testing.T) { simulation.Run(t, 62027678) }

func TestAHostThatIsOverruledEndsItsTerm(t *testing.T) {
	simulation.Run(t, 64041467)
	simulation.Run(t, 64079479)
}

func TestAGuestLinksThroughTheRelayBetweenTwoRestartsOfTheServer(t *testing.T) {
	simulation.Run(t, 64044187)
}

func TestAGuestThatIsKickedAsItMissesTheEndLearnsWhy(t *testing.T) { simulation.Run(t, 68039614) }

func TestAHostThatIsDeposedAsItForksRejoinsTheRun(t *testing.T) { simulation.Run(t, 68040803) }

func TestALaterLifeThatHostsALobbyPullsTheEndingForTheAbsent(t *testing.T) {
	simulation.Run(t, 68098799)
}

func TestACouchFillsTheQueueOfPressesInAnOutage(t *testing.T) { simulation.Run(t, 30046834) }

// In each of these a player is rightly left out of a run, or loses one.
func TestSeedsWithARareButTrueFailure(t *testing.T) {
	for _, seed := range []uint64{10493, 11678, 12423, 26000858, 26002612, 28000050, 29013426, 30003555, 30012750, 30030403, 30057389, 30062735, 32016303, 32019058, 32074739, 34017547, 36028402, 36050401, 36076664, 36090664, 40082952, 42040179, 44006718, 44012549, 46006120, 46033580, 48003407, 48044575, 48096754, 50025110, 50027229, 50039519, 52029538, 56002018, 60059663, 68056495} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { simulation.Run(t, seed) })
	}
}

func TestTheSimulatorTellsOfAGameThatDiverges(t *testing.T) {
	broken := simulation
	broken.Rules = func(uint64) rules.CoopRules[testgame.Game] {
		return forgetful{Rules: testgame.Rules{Netcode: rules.Resilient}, calls: new(rand.Uint64())}
	}
	defer func() {
		message := fmt.Sprint(recover())
		assert.Contains(t, message, "seed 1: program 0 failed with desync, and nothing that happened explains it")
		assert.Contains(t, message, "players start")
	}()
	broken.Run(fatal{}, 1)
}
