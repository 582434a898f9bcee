package load

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/content"
)

// A request is one load.
type request struct {
	match    *Match
	id       RequestID
	settings []byte
	// given, unless nil, takes the place of what the layers give.
	given *content.Set
	ctx   context.Context
	stop  context.CancelFunc

	// Set before any stage starts.
	pack *pack
	jobs []*Job

	// Guarded by match.mu.
	name       string
	unfinished int // tasks that are queued or running
	cancelled  bool
	failure    *Error
	taken      bool // a tick has handled its end
	progress   float64
	stage      string
	layers     *content.Set
	content    *content.Set
	resources  []Resource // that no scope has taken
	flights    map[flightKey]*flight
	counts     Counts
}

func (r *request) stopped() bool  { return r.cancelled || r.failure != nil }
func (r *request) complete() bool { return r.unfinished == 0 && !r.stopped() }

func (r *request) cancel() {
	r.cancelled = true
	r.stop()
}

// read is a load's first task: it makes the plan and merges its layers.
func (r *request) read() {
	where, err := "the plan", errExited
	defer func() { r.finish(nil, where, err) }()
	defer r.noteLayers()
	err = guarded(func() (err error) {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if r.match.options.Plan == nil {
			return errors.New("Options.Plan is nil")
		}
		plan, err := r.match.options.Plan(r.settings)
		if err != nil {
			return err
		}
		r.match.locked(func() { r.name = plan.Name })
		if r.jobs, err = jobsOf(r, plan.Stages); err != nil {
			return err
		}
		r.pack = &pack{files: map[string]file{}, read: map[string]bool{}}
		r.match.locked(func() { r.pack.kept = r.match.keepsakes.retain(plan.Layers) })
		for _, layer := range plan.Layers {
			where = fmt.Sprintf("layer %q", layer.name)
			if err := r.ctx.Err(); err != nil {
				return err
			}
			if err := r.pack.add(layer); err != nil && r.given == nil {
				return err
			}
		}
		if r.given != nil {
			r.pack.take(r.given)
		}
		r.match.locked(func() {
			r.content, r.match.keepsakes.layers = r.pack.documents, r.pack.kept
			r.counts.Overrides, r.counts.Duplicates = r.pack.overrides, r.pack.duplicates
			r.counts.KeptLayers = r.pack.reused
		})
		return nil
	})
}

// finish notes the end of a job, or with nil of read, and queues the jobs that it lets run.
func (r *request) finish(job *Job, where string, err error) {
	var failed *Error
	if err != nil {
		failed = failure(where, err)
	}
	var runnable []func()
	last := false
	r.match.locked(func() {
		if failed != nil && !r.stopped() {
			r.failure = failed
			r.stop()
		}
		if job != nil {
			job.done = true
		}
		if !r.stopped() {
			runnable = r.unblocked()
			r.measure()
		}
		// The last task closes the layers, and nothing can be installed until it has.
		last = r.unfinished == 1 && len(runnable) == 0
		if !last {
			r.unfinished += len(runnable) - 1
		}
	})
	if last {
		r.pack.close()
		r.match.locked(func() {
			r.unfinished, r.flights = 0, nil
			r.pack, r.jobs = nil, nil
		})
		r.releaseIfAbandoned()
	}
	r.match.pool.add(runnable...)
}

func (r *request) unblocked() (runnable []func()) {
	for _, job := range r.jobs {
		if !job.queued && !slices.ContainsFunc(job.needs, func(need *Job) bool { return !need.done }) {
			job.queued = true
			runnable = append(runnable, job.run)
		}
	}
	return runnable
}

func (r *request) measure() {
	done, total := 1.0, 1.0 // the layers
	for _, job := range slices.Backward(r.jobs) {
		if job.queued && !job.done {
			r.stage = job.stage.Name
		}
		weight := float64(max(job.stage.Weight, 1))
		total += weight
		if job.done {
			done += weight
		} else {
			done += weight * job.fraction
		}
	}
	r.progress = max(r.progress, done/total)
}

// releaseIfAbandoned frees the resources of a load that came to nothing, once no stage can be using them.
func (r *request) releaseIfAbandoned() {
	var unused []Resource
	r.match.locked(func() {
		if r.stopped() && r.unfinished == 0 {
			unused, r.resources = r.resources, nil
		}
	})
	r.match.release(unused)
}

func (r *request) outcome(ready bool) (_ Outcome, name string) {
	r.match.mu.Lock()
	defer r.match.mu.Unlock()
	switch {
	case ready:
		slices.Sort(r.counts.Built)
		slices.Sort(r.counts.Reused)
		return Outcome{Request: r.id, End: Ready, Counts: r.counts}, r.name
	case r.failure != nil:
		return Outcome{Request: r.id, End: Failed, Err: r.failure, Message: r.failure.Message}, r.name
	default:
		return Outcome{Request: r.id, End: Cancelled}, r.name
	}
}
