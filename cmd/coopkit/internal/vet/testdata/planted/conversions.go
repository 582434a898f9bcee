package planted

import (
	"math"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/vet/testdata/planted/lib"
)

type metres float64

var half = 0.5

func desyncQuotient(g *Game)  { g.N = int32(100 / g.X) }               // want this float may not fit int32.* clamp it first
func desyncField(g *Game)     { g.Big = int64(g.X) }                   // want may not fit int64
func desyncScaledUp(g *Game)  { g.N = int32(float64(g.N) * 1.5) }      // want may not fit
func desyncNegative(g *Game)  { g.Byte = uint8(min(g.X, 255)) }        // want may not fit uint8
func desyncRounded(g *Game)   { g.N = int32(math.Floor(g.X)) }         // want may not fit
func desyncNamed(g *Game)     { g.N = int32(metres(g.X)) }             // want may not fit
func desyncRoundTrip(g *Game) { g.N = int32(float32(g.N)) }            // want may not fit
func desyncRoot(g *Game)      { g.N = int32(math.Sqrt(float64(g.N))) } // want may be NaN
func desyncGeneric(g *Game)   { g.N = convert[int32](g.X) }

func convert[I int32 | int64, F float32 | float64](x F) I { return I(x) } // want may not fit int32

func desyncClampedTooWide(g *Game) { g.Big = int64(min(max(g.X, 0), math.MaxInt64)) } // want may not fit
func desyncClampedNaN(g *Game)     { g.N = int32(min(max(g.X/g.Y, -9), 9)) }          // want may be NaN

func desyncGuardedOnOneSide(g *Game) {
	if g.X < 100 {
		g.N = int32(g.X) // want may not fit
	}
}

func desyncChangedAfterTheGuard(g *Game) {
	if g.X > 0 && g.X < 100 {
		g.X /= g.Y
		g.N = int32(g.X) // want may not fit
	}
}

func desyncNaNPassesTheGuard(g *Game) {
	x := math.Sqrt(g.X)
	if x > 100 {
		return
	}
	g.N = int32(x) // want may be NaN
}

func desyncGrowsInALoop(g *Game) {
	x := 1.0
	for range g.N {
		x *= 2
	}
	g.N = int32(x) // want may not fit
}

func innocentClamp(g *Game) {
	g.N = int32(min(max(g.X, -1e9), 1e9))
	g.Byte = uint8(math.Round(math.Max(0, math.Min(255, g.X))))
}

func innocentClampByHelper(g *Game) { g.N = int32(lib.Clamp(lib.Clamp(g.X, -1e12, 1e12), -5, 5)) }

func innocentClampByBranches(g *Game) {
	x := g.X / g.Y
	if math.IsNaN(x) {
		return
	}
	if x < 0 {
		x = 0
	} else if x > 255 {
		x = 255
	}
	g.Byte = uint8(x)
}

func innocentClampInPlace(g *Game) {
	if g.X > 9 {
		g.X = 9
	}
	if g.X < -9 {
		g.X = -9
	}
	g.Y = 0
	g.N = int32(g.X)
}

func innocentGuard(g *Game) {
	if ratio := g.X / g.Y; math.Abs(ratio) < 1e6 {
		g.N = int32(ratio)
	}
	if g.Y != 0 {
		g.N = int32(min(max(g.X/g.Y, -9), 9))
	}
}

func innocentSmallOperands(g *Game) {
	g.N = int32(float64(g.N) * half)
	g.Big = int64(float64(g.N) * 1.5)
	g.N = int32(float64(g.Byte)*2.5) + int32(math.Mod(g.X, 360)) + int32(g.Speed.Float()/10)
	g.N = int32(math.Sqrt(float64(len(g.List)))) + int32(float64(g.Rand.Below(10))*1.5)
}

func innocentLength(g *Game) {
	x, y := float64(g.N), float64(g.Byte)
	g.Big = int64(math.Sqrt(float64(x*x) + float64(y*y)))
}

func innocentCounter(g *Game) {
	for i := 0; i < 10; i++ {
		g.N += int32(float64(i) * 1.5)
	}
	for i := range 10 {
		g.N += int32(float64(i) * 1.5)
	}
	for i := range g.List {
		g.N += int32(float64(i) * 0.7)
	}
}

func innocentDivisor(g *Game) {
	if len(g.List) > 0 {
		g.N = int32(float64(g.N) / float64(len(g.List)))
	}
	if g.Hero.HP != 0 {
		g.Big = int64(math.Pow(float64(g.Byte), 2) / float64(g.Hero.HP))
	}
}

func whole(x float64) int32 { return int32(x) }

func innocentArguments(g *Game) { g.N = whole(2.5) + whole(float64(g.Byte)) }
