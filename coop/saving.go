package coop

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/rules"
)

// SaveStore keeps saves. Package saves has a file, a folder and the browser's storage.
type SaveStore interface {
	// Put returns once a save is durable, and on an error leaves the earlier ones whole.
	// It is called in the background, for one save at a time. [replay.Read] reads the bytes.
	Put(save []byte) error
}

// Saved says that a store has a save. It may come after [Client.Leave], or in the next seat.
type Saved struct {
	Run  RunID
	Step rules.Step
	// Hash is that of the state.
	Hash rules.Hash
	// Auto says that it is [Options.Autosave]'s.
	Auto bool
}

// SaveFailed says that a save was not stored. The run goes on. It may come as late as [Saved].
type SaveFailed struct {
	Err  error
	Auto bool
}

func (Saved) event()      {}
func (SaveFailed) event() {}

const (
	defaultAutosaveInterval = time.Minute
	// maxWaitingSaves bounds the states that wait for a slow store.
	maxWaitingSaves = 4
)

var (
	errNoRun      = errors.New("there is no run")
	errUnsound    = errors.New("the run has failed in a way that may have spoilt its state")
	errSlowStores = errors.New("too many saves are waiting for their stores")
)

// Save puts the run's confirmed state in a store, in the background. Any player can, also after
// a failure that has left the state sound. [Saved] or [SaveFailed] follows, before a Leave is done.
func (c *Client[G]) Save(to SaveStore) {
	if !c.mail.postSave(to) {
		c.tellSaveFailed(errSlowStores, false)
	}
	c.deliver()
}

func (c *client) tellSaveFailed(err error, auto bool) {
	err = fmt.Errorf("saving the run: %w", err)
	c.teardownErr.Store(&err)
	c.mail.announce(SaveFailed{err, auto})
}

// saveJob is a save on its way to a store.
type saveJob struct {
	run.Save
	to   SaveStore
	auto bool
}

// save takes a job's state from a seat, which may be nil. Hashed is as in [run.Run.Save].
func (c *client) save(s *seat, job saveJob, hashed bool) {
	var err error
	if job.Save, err = s.takeSave(hashed); err == nil {
		err = c.saver.add(c, job)
	}
	if err != nil {
		c.tellSaveFailed(err, job.auto)
	}
}

func (s *seat) takeSave(hashed bool) (save run.Save, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = panicked(value).Err
		}
	}()
	switch {
	case s == nil || s.member.Run() == nil || !s.member.Run().Started():
		return save, errNoRun
	case !s.sound():
		return save, errUnsound
	}
	return s.member.Run().Save(hashed)
}

// sound is false after a failure that may have come in mid-step, or from a wrong state.
func (s *seat) sound() bool {
	reason := s.failure.Reason
	return reason != ReasonBug && reason != ReasonDesync
}

// savePoint is where a run was when it was last autosaved, or else when it started.
type savePoint struct {
	run  RunID
	step rules.Step
}

// autosave takes one, unless the last has all that this would.
func (s *seat) autosave(hashed bool) {
	c, r := s.client, s.member.Run()
	wanted := c.options.Autosave != nil && s.party == nil
	if !wanted || r == nil || !r.Started() || !s.sound() {
		return
	}
	if now := (savePoint{r.ID, r.Session.Status().Step}); now != s.autosaved {
		s.autosaved = now
		c.save(s, saveJob{to: c.options.Autosave, auto: true}, hashed)
	}
}

// autosaveIfDue follows a hash. Its steps are multiples of the interval, so all players save the same ones.
func (s *seat) autosaveIfDue(step rules.Step) {
	c := s.client
	interval := cmp.Or(c.options.AutosaveInterval, defaultAutosaveInterval)
	every := rules.Step(max(1, interval*time.Duration(c.spec.StepRate)/time.Second))
	if step/every > s.autosaved.step/every {
		s.autosave(true)
	}
}

// autosaveAfterTick is for a run that comes to no further hash, since it has ended or nobody plays it. A dedicated
// host also saves as its first player comes, so that after a kill it knows the id of the run that guests have.
func (s *seat) autosaveAfterTick() {
	switch r := s.member.Run(); {
	case r == nil:
	case r.Committed() || r.Idle():
		s.autosave(false)
	case s.entry.dedicated() && s.firstSaved != r.ID:
		s.firstSaved, s.autosaved = r.ID, savePoint{}
		s.autosave(false)
	}
}

// autosaveOnLeaving also tries again what a store has refused.
func (s *seat) autosaveOnLeaving() {
	if s.client.saver.autosaveFailed() {
		s.autosaved = savePoint{}
	}
	s.autosave(false)
}

// saver packs and stores saves off the tick, in order, on a goroutine that runs only while some wait.
type saver struct {
	mu sync.Mutex
	// jobs[0] is under way.
	jobs []saveJob
	// failed says that the last autosave did.
	failed bool
}

// add has an autosave take the place of one that still waits.
func (v *saver) add(c *client, job saveJob) error {
	v.mu.Lock()
	idle := len(v.jobs) == 0
	if !idle && job.auto {
		waiting := slices.DeleteFunc(v.jobs[1:], func(j saveJob) bool { return j.auto })
		v.jobs = v.jobs[:1+len(waiting)]
	}
	full := !job.auto && len(v.jobs) > maxWaitingSaves
	if !full {
		v.jobs = append(v.jobs, job)
	}
	v.mu.Unlock()
	if full {
		return errSlowStores
	}
	if idle {
		c.mail.beginClosing() // so that Leave waits
		c.options.Ticker.Go(func() { v.drain(c, job) })
	}
	return nil
}

func (v *saver) drain(c *client, job saveJob) {
	for more := true; more; {
		// A page has one thread, so packing a large state there would hold up its steps.
		file, err := job.File(runtime.GOOS == "js")
		if err == nil {
			err = job.to.Put(file)
		}
		if err != nil {
			c.tellSaveFailed(err, job.auto)
		} else {
			c.mail.announce(Saved{job.Header.Run, job.Snapshot.Step, job.Snapshot.StateHash, job.auto})
		}
		job, more = v.next(err)
	}
	c.mail.endClosing()
}

// next takes the outcome of the job under way.
func (v *saver) next(err error) (job saveJob, more bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.jobs[0].auto {
		v.failed = err != nil
	}
	v.jobs = slices.Delete(v.jobs, 0, 1)
	if len(v.jobs) == 0 {
		return job, false
	}
	return v.jobs[0], true
}

func (v *saver) autosaveFailed() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.failed
}
