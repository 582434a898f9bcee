package planted

import (
	"bytes"
	"container/heap"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/vet/testdata/planted/lib"
)

var (
	spawned   int32
	firstSeed []uint64
	memo      = map[int32]int32{}
	scratch   = make([]int32, 0, 8)
	deck      = []int32{1, 2, 3}
	tuning    = &unit{HP: 5}
	template  = unit{Buffs: []int32{1}}
	army      = []unit{{Path: []int32{1}}}
	bestiary  = map[string]*unit{"bat": {}}
	rows      = [][]int32{{1}}
	waves     counter
	hits      tally
	ticker    interface{ tick() } = new(clock)
	once      sync.Once
	table     []int32
	total     atomic.Int64
	plain     int64
	cache     sync.Map
	pool      = sync.Pool{New: func() any { return new(int32) }}
	text      bytes.Buffer
	digest    = fnv.New32()
	power     = big.NewInt(1)
	pending   = make(chan int32, 8)
	frontier  queue
	serial    = newSerial()
	squares   = sync.OnceValue(func() []int32 { return []int32{0, 1, 4} })
	pattern   = regexp.MustCompile("a+")
	lock      sync.RWMutex
	cubes     [4]int32

	calls int //coopkit:allow only logged
)

func init() {
	for i := range cubes {
		cubes[i] = int32(i * i * i)
	}
	fill(deck)
}

func fill(list []int32) { list[0] = 1 }

type (
	counter struct{ n int32 }
	tally   struct{ n int32 }
	clock   struct{ n int32 }
	queue   struct{ sort.IntSlice }
)

func (c *counter) add() { c.n++ } // want planted.waves
func (t *tally) add()   { t.n++ } // want planted.hits
func (c *clock) tick()  { c.n++ } // want planted.ticker
func (*queue) Push(any) {}
func (*queue) Pop() any { return nil }

func newSerial() func() int32 {
	var n int32
	return func() int32 {
		n++ // want the captured variable n
		return n
	}
}

func bump(n *int32) { *n++ } // want planted.spawned

func same(list []int32) []int32 { return list }

func desyncCounter(g *Game) {
	spawned++ // want this changes the package variable planted.spawned, which outlasts the run.* keep it in the state
	g.N = spawned
}

func desyncFilledOnce(g *Game) {
	if firstSeed == nil {
		firstSeed = []uint64{uint64(g.Rand)} // want planted.firstSeed
	}
}

func desyncMapEntry(g *Game)     { memo[g.N] = g.N }                          // want planted.memo
func desyncDelete(g *Game)       { delete(memo, g.N) }                        // want planted.memo
func desyncElement(g *Game)      { deck[g.N]-- }                              // want planted.deck
func desyncCopy(g *Game)         { copy(deck[1:], g.List) }                   // want planted.deck
func desyncAppend(g *Game)       { g.Found = append(scratch[:0], g.N) }       // want planted.scratch
func desyncSortInPlace(*Game)    { slices.Sort(deck) }                        // want planted.deck
func desyncSortByIndex(*Game)    { sort.Sort(&frontier) }                     // want planted.frontier
func desyncPointer(g *Game)      { tuning.HP = g.N }                          // want planted.tuning
func desyncOtherPackage(g *Game) { lib.Level = g.N }                          // want lib.Level
func desyncReturned(g *Game)     { lib.Prices()[0] = g.N }                    // want lib.Costs
func desyncAtomic(*Game)         { total.Add(1) }                             // want planted.total
func desyncAtomicFunc(*Game)     { atomic.AddInt64(&plain, 1) }               // want planted.plain
func desyncSyncMap(g *Game)      { cache.LoadOrStore(1, g.N) }                // want planted.cache
func desyncPool(g *Game)         { g.N = *pool.Get().(*int32) }               // want planted.pool
func desyncBuffer(g *Game)       { fmt.Fprint(&text, g.N) }                   // want planted.text
func desyncDigest(*Game)         { digest.Write([]byte{1}) }                  // want planted.digest
func desyncBig(*Game)            { power.Add(power, power) }                  // want planted.power
func desyncChannel(g *Game)      { pending <- g.N }                           // want planted.pending
func desyncHeap(*Game)           { heap.Push(&frontier, 1) }                  // want planted.frontier
func desyncDecode(*Game)         { _ = json.Unmarshal([]byte("[]"), &table) } // want planted.table
func desyncOnceValue(g *Game)    { squares()[0] = g.N }                       // want planted.squares
func desyncArgument(*Game)       { bump(&spawned) }
func desyncMethod(*Game)         { waves.add() }
func desyncInterface(*Game)      { ticker.tick() }
func desyncLibrary(g *Game)      { g.N = lib.NextID() }
func desyncCaptured(g *Game)     { g.N = serial() }

func desyncMethodValue(*Game) {
	add := hits.add
	add()
}

func desyncOnce(g *Game) {
	once.Do(func() { // want planted.once
		table = []int32{g.N} // want planted.table
	})
}

func desyncLoopOverPointers(*Game) {
	for _, u := range bestiary {
		u.HP++ // want planted.bestiary
	}
}

func desyncKeptInTheState(g *Game) {
	g.Deck[0] = 0 // want planted.deck
}

func desyncPointerInTheState(g *Game) {
	g.Units[0].Kind.HP-- // want planted.bestiary
}

func desyncShallowCopy(g *Game) {
	u := template
	u.Buffs[0] = g.N // want planted.template
}

func desyncShallowClone(g *Game) {
	g.Army[0].Path[0] = 2 // want planted.army
}

func desyncSharedRow(g *Game) {
	g.Rows[0][0] = 2 // want planted.rows
}

func desyncClosure(g *Game) {
	list := g.List
	if g.N > 0 {
		list = deck
	}
	func() { list[0] = 1 }() // want planted.deck
}

func desyncSharedSinceNew(g *Game) { g.Stock[1]-- } // want planted.memo

func newHero() unit { return unit{Pet: tuning} }

func desyncSharedByAConstructor(g *Game) { g.Hero.Pet.HP++ } // want planted.tuning

func share(g *Game) {
	g.Deck = deck
	g.Units = append(g.Units, unit{Kind: bestiary["bat"]})
	g.Army = slices.Clone(army)
	copy(g.Rows, rows)
}

func innocentTable(g *Game) { g.N = cubes[g.N&3] + squares()[1] + tuning.HP + memo[1] }

func innocentClone(g *Game) {
	g.Hand = slices.Clone(deck)
	g.Hand[0] = 1
	g.Prices = maps.Clone(memo)
	g.Prices[1]++
	g.List = append([]int32(nil), deck...)
	slices.Sort(g.List)
}

func innocentValueCopy(g *Game) {
	u, local := *tuning, cubes
	u.HP++
	local[0]++
	g.Units[0].HP = u.HP + local[0]
}

func innocentDeepCopy(g *Game) {
	u := template
	u.Buffs = slices.Clone(u.Buffs)
	u.Buffs[0]++
	g.Squad = append(g.Squad, u)
	g.Squad[0].Buffs[0]++
}

func innocentDeepClone(g *Game) {
	g.Grid = slices.Clone(rows)
	for i := range g.Grid {
		g.Grid[i] = slices.Clone(g.Grid[i])
	}
	g.Grid[0][0]++
}

func innocentSharedHelper(g *Game) {
	g.N = same(deck)[0]
	same(g.List)[0] = 1
	fill(g.List)
}

func innocentPointerOnlyRead(g *Game) {
	u := &g.Units[0]
	u.Kind = bestiary["bat"]
	u.HP -= u.Kind.HP
}

func innocentAppendToLiteral(g *Game) {
	g.N = append(lib.Costs, 1)[0] + append(scratch[:0:0], 1)[0]
}

func innocentReaders(g *Game) {
	lock.RLock()
	defer lock.RUnlock()
	var own strings.Builder
	own.WriteString(pattern.FindString("aa"))
	g.N = int32(own.Len() + power.Sign())
}

func innocentShadow(g *Game) {
	spawned := g.N
	func() { spawned++ }()
	g.N = spawned
}

func innocentWaived(*Game) { calls++ }
