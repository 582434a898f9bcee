package load

import "sync"

// A pool runs a bounded number of tasks at a time, oldest first. A task is queued only once it
// can run to its end, so none waits for one behind it, and start may run each in place.
type pool struct {
	start func(work func())

	mu         sync.Mutex
	free       int // workers
	queue      []func()
	unfinished int
	drained    chan struct{} // closed when unfinished falls to 0
}

func (p *pool) add(tasks ...func()) {
	p.mu.Lock()
	if p.unfinished == 0 && len(tasks) > 0 {
		p.drained = make(chan struct{})
	}
	p.unfinished += len(tasks)
	p.queue = append(p.queue, tasks...)
	p.mu.Unlock()
	p.dispatch()
}

func (p *pool) dispatch() {
	for {
		task, ok := p.take()
		if !ok {
			return
		}
		work := func() {
			defer p.finish()
			task()
		}
		if p.start != nil {
			p.start(work)
		} else {
			go work()
		}
	}
}

func (p *pool) take() (task func(), ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.free == 0 || len(p.queue) == 0 {
		return nil, false
	}
	p.free--
	task, p.queue[0] = p.queue[0], nil
	p.queue = p.queue[1:]
	return task, true
}

func (p *pool) finish() {
	p.mu.Lock()
	p.free++
	p.unfinished--
	if p.unfinished == 0 {
		close(p.drained)
	}
	p.mu.Unlock()
	p.dispatch()
}

func (p *pool) idle() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drained == nil {
		p.drained = make(chan struct{})
		close(p.drained)
	}
	return p.drained
}
