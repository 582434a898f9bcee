package coop

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

// Desync explains states that differ. Printing it gives the whole report.
type Desync struct {
	// Report is the same for every player that still heard the host.
	replay.Report
	// File is a replay of this player's own steps up to the desync, with the report.
	// Save it for coopkit inspect, and to play the fault again.
	File []byte
}

// inquiry looks into one verdict. The host and a guest of each other hash
// compare their states, the host tells everybody, and under healing the odd peers
// take the sound state.
type inquiry struct {
	run      *run
	role     inquirer
	verdict  *lockstep.DesyncError
	openedAt time.Duration
	// side is the seat's as the inquiry opened. It ends with that term.
	side side

	report replay.Report
	// file is written up to the report, and desync is nil until it has that.
	file   bytes.Buffer
	writer *tape.Writer
	desync *Desync
	fate   fate

	// own is this peer's run at the verdict's step, if that is kept, and prior the hash
	// before it.
	own   *lockstep.Snapshot
	prior rules.Hash
	// since holds the run's steps from sinceStep on.
	since     records
	sinceStep rules.Step

	unsaved bool
	retrace *retrace
	mending *mending
}

// inquirer is what the host and a guest do differently.
type inquirer interface {
	// limit returns the size of the largest parcel that a peer has reason to send.
	limit(p *peer) int
	receive(p *peer, m parcel)
	tick()
}

// inquire opens an inquiry on any new verdict, and moves it on.
func (r *run) inquire() {
	if r.noteVerdict(); r.inquiry == nil || r.owner.released {
		return
	}
	if r.inquiry.side != r.owner.side {
		r.closeInquiry("the host changed")
		return
	}
	r.inquiry.role.tick()
}

func (r *run) noteVerdict() {
	if verdict := r.session.Verdict(); verdict != nil {
		r.closeInquiry("another desync followed")
		r.openInquiry(verdict)
	} else if own := r.fatalDesync(); own != nil && r.inquiry == nil && !r.owner.released {
		r.openInquiry(own)
		r.closeInquiry("the host did not answer")
	}
}

// fatalDesync returns the desync that has ended the session, if one has.
func (r *run) fatalDesync() *lockstep.DesyncError {
	verdict, _ := errors.AsType[*lockstep.DesyncError](r.session.Err())
	return verdict
}

func (r *run) openInquiry(verdict *lockstep.DesyncError) {
	s := r.owner
	q := &inquiry{run: r, verdict: verdict, openedAt: s.now, side: s.side}
	q.report = replay.Report{Step: verdict.Step, Earliest: verdict.Earliest, Latest: verdict.Step}
	header := r.header()
	for _, h := range verdict.Hashes {
		claim := replay.Claim{Slot: h.Slot, Hash: h.Hash, Odd: h.Odd}
		if int(h.Slot) < len(header.Names) {
			claim.Name = header.Names[h.Slot]
		}
		q.report.Claims = append(q.report.Claims, claim)
	}
	q.writer = tape.NewWriter(&q.file, header.StepRate, header)
	q.preserve(r.recent.from(q.report.Earliest))
	switch side := s.side.(type) {
	case *hostSide:
		q.role = newHostInquiry(q, side)
	case *guestSide:
		q.role = &guestInquiry{inquiry: q, host: side.host}
	}
	r.inquiry = q
}

// preserve takes what the inquiry needs of the marks, which the run goes on reusing.
func (q *inquiry) preserve(marks []*mark) {
	step, last := marks[0].Step, q.report.Step
	q.writer.Jump(q.whole(marks[0]))
	q.sinceStep = step
	for i, m := range marks {
		if i > 0 && m.Step <= last {
			q.writer.Hash(m.Checkpoint.Hash)
		}
		if m.Step == last && !m.stateless {
			if q.own, q.prior = q.whole(m), m.prior.Hash; i > 0 {
				q.writer.Seek(q.own)
			}
		}
		q.since = append(q.since, m.steps...)
		for steps := m.steps; len(steps) > 0 && step < last; step++ {
			q.writer.Step(steps.take())
		}
	}
	q.writer.Flush()
}

func (q *inquiry) whole(m *mark) *lockstep.Snapshot {
	snapshot := *m.Snapshot
	if snapshot.State = append([]byte{}, m.saved...); m.copied != nil {
		snapshot.State = q.save(m.copied)
	}
	return &snapshot
}

// save returns nil if the game cannot. The report is worth having all the same.
func (q *inquiry) save(g *box) []byte {
	saved, err := q.run.state.Save(g)
	if err != nil {
		q.run.owner.client.lastErr, q.unsaved = fmt.Errorf("saving the state: %w", err), true
		return nil
	}
	return append([]byte{}, saved...)
}

// publish closes the file on the report as it stands, and tells the app if the run
// goes on.
func (q *inquiry) publish() {
	r, s := q.run, q.run.owner
	q.writer.Report(&q.report)
	q.writer.End(r.over && r.session.Step() == q.report.Step)
	q.desync = &Desync{Report: q.report, File: q.file.Bytes()}
	if w := s.recorder(); w != nil {
		w.Report(&q.report)
	}
	if q.fate < fateRemoved && r.started {
		s.emit(Desynced{q.desync})
	}
}

// closeInquiry ends any inquiry, and the seat if that is its fate. The note is for a
// report that is not yet published.
func (r *run) closeInquiry(note string) {
	q := r.inquiry
	if q == nil {
		return
	}
	if r.fatalDesync() != nil {
		q.fate = max(q.fate, fateOver)
	}
	if q.desync == nil {
		q.report.Note = note
		q.publish()
	}
	if r.inquiry = nil; q.fate >= fateRemoved {
		r.owner.fail(q.failure())
	}
}

func (q *inquiry) failure() Failed {
	var err error = q.verdict
	if c := q.report.Comparison; c != nil && len(c.Fields) > 0 {
		err = fmt.Errorf("%w; at step %d, %v", err, q.report.Latest, c.Fields[0])
	}
	if q.fate == fateRemoved {
		err = fmt.Errorf("this player could not be kept in sync: %w", err)
	}
	f := failure(ReasonDesync, err)
	f.Desync = q.desync
	return f
}

func (q *inquiry) heals() bool { return q.run.owner.has(rules.Healing) }
