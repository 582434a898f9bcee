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

	at   fixed.Vec
	goal Cell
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
	rest, strides := worker.goal.middle().Sub(worker.at), fixed.Num(worker.way)
	worker.at = worker.at.Add(fixed.Vec{X: rest.X / strides, Y: rest.Y / strides})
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
	beside := func(n uint8) uint8 { return uint8(min(max(int32(n)+w.dice.Between(-3, 3), 0), Size-1)) }
	worker.job, worker.goal = job, Cell{beside(goal.X), beside(goal.Y)}
	worker.wait = uint16(w.dice.Below(2 * workSteps))
	worker.way = uint16(worker.goal.middle().Sub(worker.at).Len().Div(workerSpeed).Floor())
}
