package hazards

import (
	"math"
	"math/cmplx"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/vet/testdata/hazards/vector"
)

var gravity = 9.8

var drop = gravity*0.3 + 1 // want fuse

func fused(x, y, z float64, small float32, v *vector.V, c complex128) {
	_ = x*y + z          // want float64\(x\*y\) \+ z
	_ = z - (x * y)      // want fuse
	_ = -(x * y) + z     // want fuse
	_ = small*small + 1  // want fuse
	_ = float64(x*y + z) // want fuse
	_ = c * c            // want complex
	z += x * y           // want fuse
	v.X -= x * 0.1       // want fuse
	p := x * y
	var q = p
	_ = q + z // want fuse
	if z > 0 {
		p = 0
	}
	p++ // want fuse
	x *= y
	_ = z + x // want fuse
	v.Y = y * z
	_ = v.Y + 1 // want fuse
}

func times(x, y float64) float64 { return x * y }
func plus(x, y float64) float64  { return x + y }

func both(x float64) (same, squared float64) {
	same, squared = x, x*x
	return
}

func fusedOnceInlined(x, y float64, v vector.V) {
	_ = times(x, y) + 1   // want fuse
	_ = plus(1, x*y)      // want fuse
	_ = v.Add(v.Scale(x)) // want fuse
	_ = v.Scale(x).Add(v) // want fuse
	_ = v.Scale(x).Y - y  // want fuse
	same, squared := both(x)
	_ = same + y
	_ = squared + y // want fuse
}

func lerp[F ~float32 | ~float64](a, b, t F) F { return a + (b-a)*t } // want fuse

func unfused(x, y, z float64, n int, v vector.V) {
	_ = float64(x*y) + z
	_ = x/y + z
	_ = (x + y) * z
	_ = 2*x + y*0.5
	_ = 3*0.1 + x
	_ = n*n + n
	_ = math.FMA(x, y, z)
	_ = v.Add(v.Rounded(x))
	p := x * y
	p = float64(p)
	z += p
	w := vector.V{X: x * y, Y: y}
	_ = w.Y + z
}

func functions(x float64) {
	_ = math.Sin(x)      // want math.Sin differs between CPUs; use package fixed
	_ = math.Pow(x, 1.5) // want math.Pow
	_ = math.Hypot(x, x) // want math.Hypot
	_ = math.Exp         // want math.Exp
	_ = cmplx.Abs(1i)    // want cmplx.Abs
	_ = math.Sqrt(math.Floor(math.Mod(math.Abs(x), math.Pi)))
	_ = math.Pow(x, 2)
}
