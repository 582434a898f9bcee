package vet

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

const (
	clockAdvice     = "depends on the clock; count steps, from PlayerInputs.Step"
	randomAdvice    = "is random in its own way on each peer; keep a fixed.Rand in the state, seeded from Setup.Seed"
	generatorAdvice = "is a generator outside the state, which snapshots and prediction miss; keep a fixed.Rand in the state"
	hashAdvice      = "has a seed that differs on each peer; use hash/fnv"
	goroutineAdvice = "runs in an order that differs on each peer; do the work in place"
	mathAdvice      = "differs between CPUs; use package fixed, which has Sin, Cos, Atan2 and Vec.Len, or a table in the content"
	orderAdvice     = "gives a map's entries in random order; sort the keys, as slices.Sorted(maps.Keys(m)) does, or keep a slice"
)

var adviceByName = byName(map[string]string{
	clockAdvice: `time.Now time.Since time.Until time.Sleep time.After time.AfterFunc time.Tick time.NewTimer time.NewTicker
		context.WithTimeout context.WithTimeoutCause context.WithDeadline context.WithDeadlineCause`,
	hashAdvice: `hash/maphash.MakeSeed hash/maphash.Bytes hash/maphash.String hash/maphash.Comparable
		hash/maphash.Hash.Seed hash/maphash.Hash.Sum hash/maphash.Hash.Sum64`,
	goroutineAdvice: `sync.WaitGroup.Go`,
	// These call math.Exp and math.Log.
	mathAdvice: `math/rand.Rand.NormFloat64 math/rand.Rand.ExpFloat64 math/rand.Zipf.Uint64
		math/rand/v2.Rand.NormFloat64 math/rand/v2.Rand.ExpFloat64 math/rand/v2.Zipf.Uint64`,
	orderAdvice: `maps.Keys maps.Values maps.All sync.Map.Range
		reflect.Value.MapKeys reflect.Value.MapRange`,
})

// exactMath lists the functions of math and math/cmplx that leave a CPU no choice.
var exactMath = strings.Fields(`Ceil Conj Copysign Dim FMA Float32bits Float32frombits Float64bits Float64frombits
	Floor Frexp Ilogb Inf IsInf IsNaN Ldexp Logb Max Min Mod Modf NaN Nextafter Nextafter32 Pow10 Remainder
	Round RoundToEven Signbit Trunc`)

var generatorTypes = []string{
	"math/rand.Rand", "math/rand.Source", "math/rand.Source64", fixedPath + ".Rand",
	"math/rand/v2.Rand", "math/rand/v2.Source", "math/rand/v2.PCG", "math/rand/v2.ChaCha8",
}

func byName(namesByAdvice map[string]string) map[string]string {
	advice := map[string]string{}
	for text, names := range namesByAdvice {
		for name := range strings.FieldsSeq(names) {
			advice[name] = text
		}
	}
	return advice
}

// hazardOf says what is wrong with using a function or a package variable, if anything.
func hazardOf(obj types.Object) string {
	_, isFunc := obj.(*types.Func)
	if !isFunc && !isPackageVariable(obj) || obj.Pkg() == nil {
		return ""
	}
	advice := adviceByName[fullName(obj)]
	switch path, name := obj.Pkg().Path(), obj.Name(); {
	case receiverOf(obj) != nil:
	case path == "crypto/rand", (path == "math/rand" || path == "math/rand/v2") && !strings.HasPrefix(name, "New"):
		advice = randomAdvice
	case path == "math" && (name == "Abs" || name == "Sqrt"): // but not those of math/cmplx
	case (path == "math" || path == "math/cmplx") && !slices.Contains(exactMath, name):
		advice = mathAdvice
	case !isFunc && slices.Contains(generatorTypes, typeName(obj.Type())):
		advice = generatorAdvice
	}
	if advice == "" {
		return ""
	}
	return shortName(obj) + " " + advice
}

func (in *inspection) checkName(c inspector.Cursor, name *ast.Ident) {
	message := hazardOf(in.TypesInfo.Uses[name])
	if message == "" {
		return
	}
	if c.ParentEdgeKind() == edge.SelectorExpr_Sel {
		c = c.Parent()
	}
	if c.ParentEdgeKind() != edge.CallExpr_Fun || !in.isHarmlessCall(c.Parent()) {
		in.Reportf(c.Node().Pos(), "%s", message)
	}
}

func (in *inspection) isHarmlessCall(c inspector.Cursor) bool {
	switch call, name := asCall(in.TypesInfo, c.Node()); name {
	case "maps.Keys", "maps.Values", "maps.All":
		return in.losesOrder(c)
	case "math.Pow": // which only multiplies if the power is whole
		power := in.TypesInfo.Types[call.Args[len(call.Args)-1]].Value
		return power != nil && constant.ToInt(power).Kind() == constant.Int
	}
	return false
}
