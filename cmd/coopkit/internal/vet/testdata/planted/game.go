// Package planted is a game of desyncs, and of innocent code that looks like them.
package planted

import (
	"github.com/coopkit/coopkit/cmd/coopkit/internal/vet/testdata/planted/lib"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

type unit struct {
	ID, HP, Team int32
	Name         string
	Buffs, Path  []int32
	Kind, Pet    *unit
}

type Game struct {
	N                       int32
	Big                     int64
	Byte                    uint8
	X, Y                    float64
	Speed                   fixed.Num
	Rand                    fixed.Rand
	List, Deck, Hand, Found []int32
	Rows, Grid              [][]int32
	Names                   []string
	Units, Army, Squad      []unit
	Hero                    unit
	Threat, Prices, Stock   map[int32]int32
	Named                   map[string]*unit
	Walls                   map[lib.Cell]bool
}

type Rules struct {
	rules.Defaults[Game]
	seen  map[rules.Step]bool
	bonus int32
}

func (Rules) Spec() rules.Spec { return rules.Spec{} }

func (Rules) New(rules.Setup, *rules.Events) (*Game, error) {
	g := &Game{Stock: memo, Hero: newHero()}
	share(g)
	return g, nil
}

func (r Rules) Step(g *Game, in rules.PlayerInputs, _ *rules.Events) {
	r.desyncRulesField(in)
	r.innocentCopyOfTheRules(g)
	for _, planted := range []func(*Game){
		desyncQuotient, desyncField, desyncScaledUp, desyncNegative, desyncRounded, desyncNamed, desyncRoundTrip, desyncRoot,
		desyncGeneric, desyncClampedTooWide, desyncClampedNaN, desyncGuardedOnOneSide, desyncChangedAfterTheGuard,
		desyncNaNPassesTheGuard, desyncGrowsInALoop, innocentClamp, innocentClampByHelper, innocentClampByBranches,
		innocentClampInPlace, innocentGuard, innocentSmallOperands, innocentLength, innocentCounter, innocentArguments,
		desyncCPUs, desyncGoroutines, desyncSystem, desyncEnvironment, desyncArguments, desyncZone, desyncAddress,
		desyncPrinted, desyncAtStartUp, desyncFlag, desyncFile, innocentUTC, innocentLog, desyncCounter, desyncFilledOnce,
		desyncMapEntry, desyncDelete, desyncElement, desyncCopy, desyncAppend, desyncSortInPlace, desyncSortByIndex,
		desyncPointer, desyncOtherPackage, desyncReturned, desyncAtomic, desyncAtomicFunc, desyncSyncMap, desyncPool,
		desyncBuffer, desyncDigest, desyncBig, desyncChannel, desyncHeap, desyncDecode, desyncOnceValue, desyncArgument,
		desyncMethod, desyncInterface, desyncLibrary, desyncCaptured, desyncMethodValue, desyncOnce, desyncLoopOverPointers,
		desyncKeptInTheState, desyncPointerInTheState, desyncShallowCopy, desyncShallowClone, desyncSharedRow,
		desyncSharedSinceNew, desyncSharedByAConstructor, innocentDivisor, desyncClosure,
		innocentTable, innocentClone, innocentValueCopy, innocentDeepCopy, innocentDeepClone, innocentSharedHelper,
		innocentPointerOnlyRead, innocentAppendToLiteral, innocentReaders, innocentShadow, innocentWaived, desyncSortedByValue,
		desyncStableSort, desyncHalfOfTheKey, desyncFoldedKey, desyncNarrowedKey, desyncSortedValues, desyncLessMethod,
		desyncMaxFunc, desyncSortedInPart, desyncReadBeforeTheSort, desyncFilledAndNotSorted, desyncFilledAndCut, desyncFilledWithTheCounter,
		desyncBestWithTies, desyncBestByNoOrder, desyncBestForgetsItsScore, desyncBestCountsItsChanges, innocentKeyLast,
		innocentKeyLastByIndex, innocentWholeKey, innocentKeyInAField, innocentValuesByID, innocentValuesByTheirKey,
		innocentFilledByIndex, innocentBestByKey, innocentBestByBranches, innocentBestEntry, innocentBestByLookup,
	} {
		planted(g)
	}
}

func (r Rules) desyncRulesField(in rules.PlayerInputs) { r.seen[in.Step] = true } // want a field of the rules

func (r Rules) innocentCopyOfTheRules(g *Game) {
	r.bonus++
	g.N = r.bonus
}
