package load

import "runtime"

// Options say how a game loads its matches. Only Plan is required.
type Options struct {
	// Plan turns the host's settings, which may be any bytes, into what to load.
	// It is called once for each load, on the pool.
	Plan func(settings []byte) (Plan, error)

	// Cache keeps what [Job.Derive] builds. With none, every load builds afresh.
	Cache Cache

	// Readiness names the services that an installed world waits for. By default there are none.
	Readiness Policy

	// Announce is given each world once all its resources are in.
	Announce func(World)

	// Round, if set, returns the resources of a round, whose scope then opens and ends by itself. A
	// client finds the game's round.Round in its state, and calls [Match.SetRound].
	Round func(w World, number uint32) []Resource

	// Ended is told how each request ended: once each, in the order they were made.
	Ended func(Outcome)

	// Log is given one line for each request, and one for each hook that panics.
	Log func(line string)

	// Workers is the most stages that run at a time. The default is one for each CPU.
	Workers int

	// Go starts a piece of work. The default is a goroutine; a test may run it at once or later.
	Go func(work func())
}

// A Plan is what one match is made of.
type Plan struct {
	Name   string  // for the log
	Layers []Layer // a later one overrides an earlier one
	Stages []Stage // run once the layers are read
}

// A Stage is one piece of a load's work.
type Stage struct {
	Name   string
	Needs  []string // the stages that must have finished first
	Weight int      // its share of the progress; reading the layers has 1, which is also the default
	Run    func(*Job) error
}

func (o Options) workers() int {
	if o.Workers > 0 {
		return o.Workers
	}
	return runtime.GOMAXPROCS(0)
}

func (o Options) log(line string) {
	if o.Log != nil {
		o.Log(line)
	}
}
