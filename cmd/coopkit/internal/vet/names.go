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
	machineAdvice   = "depends on the machine or the process; pass what the game needs in the settings or the content"
	zoneAdvice      = "depends on the machine's time zone; use UTC"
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
	machineAdvice: `runtime.NumCPU runtime.GOMAXPROCS runtime.NumGoroutine runtime.NumCgoCall runtime.ReadMemStats
		runtime.GOOS runtime.GOARCH runtime.Compiler runtime.Version runtime.GOROOT
		runtime.Caller runtime.Callers runtime.Stack runtime.SetFinalizer runtime.AddCleanup weak.Pointer.Value
		runtime/debug.ReadBuildInfo runtime/debug.ReadGCStats runtime/debug.Stack runtime/metrics.Read
		reflect.Value.Pointer reflect.Value.UnsafeAddr encoding/binary.NativeEndian testing.Testing
		os.PathSeparator os.PathListSeparator path/filepath.Separator path/filepath.ListSeparator
		net.Interfaces net.InterfaceAddrs net.Dial net.LookupHost net.LookupIP net/http.Get net/http.Post net/http.Client.Do`,
	zoneAdvice: `time.Local time.Time.Local time.LoadLocation time.Unix time.UnixMilli time.UnixMicro`,
	orderAdvice: `maps.Keys maps.Values maps.All sync.Map.Range
		reflect.Value.MapKeys reflect.Value.MapRange`,
})

// All that these packages declare depends on the machine, but for methods, errors,
// constants and sameOnAnyMachine.
var (
	machinePackages  = strings.Fields(`os os/exec os/user io/ioutil path/filepath flag syscall syscall/js golang.org/x/sys/cpu`)
	sameOnAnyMachine = strings.Fields(`os.Stdout os.Stderr os.Exit os.Expand os.IsExist os.IsNotExist
		io/ioutil.ReadAll io/ioutil.Discard path/filepath.Ext path/filepath.Base path/filepath.ToSlash`)
)

// zoneFreeMethods give the same result for a time in any zone.
var zoneFreeMethods = strings.Fields(`UTC In Unix UnixMilli UnixMicro UnixNano Sub Before After Equal Compare IsZero`)

// exactMath lists the functions of math and math/cmplx that leave a CPU no choice.
var exactMath = strings.Fields(`Ceil Conj Copysign Dim FMA Float32bits Float32frombits Float64bits Float64frombits
	Floor Frexp Ilogb Inf IsInf IsNaN Ldexp Logb Max Min Mod Modf NaN Nextafter Nextafter32 Pow10 Remainder
	Round RoundToEven Signbit Trunc`)

var generatorTypes = []string{
	"math/rand.Rand", "math/rand.Source", "math/rand.Source64", fixedPath + ".Rand",
	"math/rand/v2.Rand", "math/rand/v2.Source", "math/rand/v2.PCG", "math/rand/v2.ChaCha8",
}

// byName turns a table of lists of names inside out.
func byName[V comparable](lists map[V]string) map[string]V {
	values := map[string]V{}
	for value, names := range lists {
		for name := range strings.FieldsSeq(names) {
			values[name] = value
		}
	}
	return values
}

// hazardOf says what is wrong with using a function, a constant or a package variable,
// if anything.
func hazardOf(obj types.Object) string {
	_, isFunc := obj.(*types.Func)
	_, isConstant := obj.(*types.Const)
	declared := isFunc || isConstant || isPackageVariable(obj)
	if !declared || obj.Pkg() == nil {
		return ""
	}
	advice := adviceByName[fullName(obj)]
	switch path, name := obj.Pkg().Path(), obj.Name(); {
	case receiverOf(obj) != nil, isConstant:
	case slices.Contains(machinePackages, path):
		if !strings.HasPrefix(name, "Err") && !slices.Contains(sameOnAnyMachine, fullName(obj)) {
			advice = machineAdvice
		}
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
		in.report(c.Node().Pos(), message)
	}
}

func (in *inspection) isHarmlessCall(c inspector.Cursor) bool {
	switch call, name := asCall(in.TypesInfo, c.Node()); name {
	case "maps.Keys", "maps.Values", "maps.All":
		return in.losesOrder(c)
	case "time.Unix", "time.UnixMilli", "time.UnixMicro":
		return in.losesZone(c)
	case "math.Pow": // which only multiplies if the power is whole
		power := in.TypesInfo.Types[call.Args[len(call.Args)-1]].Value
		return power != nil && constant.ToInt(power).Kind() == constant.Int
	}
	return false
}

// losesZone reports whether a local time goes straight to a method that ignores its zone.
func (in *inspection) losesZone(local inspector.Cursor) bool {
	user := local.Parent()
	if local.ParentEdgeKind() == edge.SelectorExpr_X {
		user = user.Parent()
	}
	_, name := asCall(in.TypesInfo, user.Node())
	method, ofTime := strings.CutPrefix(name, "time.Time.")
	if method == "Add" {
		return in.losesZone(user)
	}
	return ofTime && slices.Contains(zoneFreeMethods, method)
}

// checkAddress reports a pointer that is made into a number, or printed.
func (in *inspection) checkAddress(call *ast.CallExpr) {
	if len(call.Args) == 0 {
		return
	}
	first := in.TypesInfo.Types[call.Args[0]]
	_, name := asCall(in.TypesInfo, call)
	converted := in.TypesInfo.Types[call.Fun].IsType() && mayBeBasic(in.TypesInfo.TypeOf(call), types.IsInteger) &&
		first.Type == types.Typ[types.UnsafePointer]
	printed := name == "fmt.Sprintf" && first.Value != nil &&
		strings.Contains(strings.ReplaceAll(constant.StringVal(first.Value), "%%", ""), "%p")
	if converted || printed {
		in.report(call.Pos(), "an address differs in each process; give the value an id in the state")
	}
}
