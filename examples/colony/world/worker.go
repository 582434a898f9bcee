package world

import "github.com/coopkit/coopkit/rules/fixed"

type job uint8

const (
	resting job = iota
	fetching
	carrying
	building
)

const (
	workerSpeed = fixed.One / 8
	// workSteps is about how long a worker stays where it has arrived.
	workSteps = 60
)

type worker struct {
	base *base
	job  job
	// mine is where it fetches from, and site where it builds.
	mine *mine
	site Cell

	at, stride fixed.Vec
	// way counts the strides to its goal, and wait the steps before it sets out.
	way, wait uint16
}

func (w *World) work(worker *worker) {
	switch {
	case worker.wait > 0:
		worker.wait--
	case worker.way == 0:
		w.arrive(worker)
	default:
		worker.advance()
		if t := w.tile(CellAt(worker.at)); t.Structure == Road && !t.Planned && worker.way > 0 {
			worker.advance()
		}
	}
}

func (worker *worker) advance() {
	worker.at = worker.at.Add(worker.stride)
	worker.way--
}

// arrive ends a job, and begins the next.
func (w *World) arrive(worker *worker) {
	b := worker.base
	switch t := w.tile(worker.site); {
	case worker.job == fetching && !worker.mine.closed:
		w.send(worker, carrying, halls[b.number])
		return
	case worker.job == carrying:
		b.ore++
	case worker.job == building && t.Planned && t.Base == b.number:
		w.build(b, worker.site, t.Structure)
	}
	worker.mine = nil
	switch {
	case len(b.sites) > 0 && b.ore > 0:
		worker.site, b.sites = b.sites[len(b.sites)-1], b.sites[:len(b.sites)-1]
		b.ore--
		w.send(worker, building, worker.site)
	case len(b.mines) > 0:
		worker.mine = b.mines[w.dice.Below(len(b.mines))]
		w.send(worker, fetching, worker.mine.at)
	default:
		w.send(worker, resting, halls[b.number])
	}
}

// send aims a little beside the goal, so that a crowd does not walk in one line.
func (w *World) send(worker *worker, job job, goal Cell) {
	const spread = 3 * fixed.One
	way := goal.middle().Add(fixed.Vec{X: w.dice.Uniform(-spread, spread), Y: w.dice.Uniform(-spread, spread)}).Sub(worker.at)
	worker.job, worker.wait = job, uint16(w.dice.Below(2*workSteps))
	worker.way = uint16(way.Len().Div(workerSpeed).Floor())

	// Round numbers compress well, which shortens a late joiner's download.
	const grain = fixed.One / 512
	stride := way.Resize(workerSpeed)
	worker.stride = fixed.Vec{X: stride.X / grain * grain, Y: stride.Y / grain * grain}
}
