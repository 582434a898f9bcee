package planted

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"runtime"
	"time"
	"unsafe"
)

var (
	workers = runtime.GOMAXPROCS(0)        // want runtime.GOMAXPROCS.* > var planted.workers$
	hard    = flag.Bool("hard", false, "") // want flag.Bool
)

func desyncCPUs(g *Game)        { g.N = int32(runtime.NumCPU()) }             // want runtime.NumCPU depends on the machine or the process; pass
func desyncGoroutines(g *Game)  { g.N = int32(runtime.NumGoroutine()) }       // want runtime.NumGoroutine
func desyncSystem(g *Game)      { g.Names[0] = runtime.GOOS }                 // want runtime.GOOS
func desyncEnvironment(g *Game) { g.Names[0] = os.Getenv("LANG") }            // want os.Getenv
func desyncArguments(g *Game)   { g.N = int32(len(os.Args)) }                 // want os.Args
func desyncZone(g *Game)        { g.N = int32(time.Unix(g.Big, 0).Hour()) }   // want time zone
func desyncAddress(g *Game)     { g.Big = int64(uintptr(unsafe.Pointer(g))) } // want an address differs
func desyncPrinted(g *Game)     { g.Names[0] = fmt.Sprintf("%p", g) }         // want an address differs
func desyncAtStartUp(g *Game)   { g.N = int32(workers) }

func desyncFlag(g *Game) {
	if *hard {
		g.N++
	}
}

func desyncFile(g *Game) {
	level, _ := os.ReadFile("level.txt") // want os.ReadFile
	g.N = int32(len(level))
}

func innocentUTC(g *Game) { g.N = int32(time.Unix(g.Big, 0).Add(time.Hour).UTC().Hour()) }

func innocentLog(g *Game) {
	fmt.Fprintln(os.Stderr, path.Join("maps", "cave"), errors.Is(nil, os.ErrNotExist), os.ModePerm)
	runtime.KeepAlive(g)
	g.Names[0] = fmt.Sprintf("%d%%p", g.N)
}
