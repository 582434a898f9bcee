package coop

import (
	"fmt"
	"time"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

// Resumed names the save that a run was opened on: its Run and Step, and the First run of
// its line. It is zero for a run that began afresh. Two runs with one value resumed one save.
type Resumed = lobby.Resumed

// SavedSlot is a slot of the save that a lobby was opened on.
type SavedSlot = lobby.SavedSlot

// resumeBudget is the time that one tick spends on simulating a replay.
const resumeBudget = 8 * time.Millisecond

// resuming is a seat's work on its save, before the room opens.
type resuming struct {
	settings []byte
	// err is what was wrong with the save at first sight.
	err  error
	next func(*content.Set) (*lobby.Save, error)
}

func (c *Client[G]) newResuming(save *replay.Replay, at *rules.Step) *resuming {
	step := save.Last
	if at != nil {
		step = *at
	}
	opening, err := replay.NewOpening(save, c.rules, step)
	if err == nil {
		err = checkSize("settings", save.Header.Settings, MaxSettings)
	}
	return &resuming{settings: save.Header.Settings, err: err, next: opening.Next}
}

// resume loads the save's match and goes to its step, and then asks for the room.
func (s *seat) resume() {
	save, err := s.openSave()
	switch {
	case err != nil:
		s.fail(failure(ReasonSave, fmt.Errorf("the save cannot be resumed: %w", err)))
	case save != nil:
		player := s.member.Player
		player.Save = save
		player.Setup = lobby.Setup{Settings: s.resuming.settings, KeepSlots: true, Resumes: true}
		s.resuming = nil
		s.enter()
	}
}

func (s *seat) openSave() (save *lobby.Save, err error) {
	player, r := s.member.Player, s.resuming
	if r.err != nil {
		return nil, r.err
	}
	if !player.Load(r.settings) {
		if player.LoadOverdue(s.clock.Now) {
			return nil, lobby.ErrLoadTimeout
		}
		return nil, s.match.tick(nil)
	}
	content, began := player.LoadedGame().Content(), s.clock.Read()
	for save == nil && err == nil && s.clock.Read()-began < resumeBudget {
		save, err = r.next(content)
	}
	return save, err
}

// dropFinishedSave keeps a dedicated host from bringing back a run that guests have played to its
// end, and been paid for, while it was away. Its store is told too, for the next start.
func (s *seat) dropFinishedSave() {
	player, host := s.member.Player, s.entry.host
	save := player.Save
	if save == nil || !host.Dedicated || host.Resume == nil {
		return
	}
	if host.Resume.Ended || RunID(s.server.Room.Ending.ID) != save.Resumed.Run {
		return
	}
	player.Save, player.Setup = nil, lobby.Setup{Settings: host.Settings, Seed: host.Seed, KeepSlots: true}
	if c := s.client; c.options.Autosave != nil {
		ended := run.Save{Header: host.Resume.Header, Snapshot: save.Snapshot, Ended: true}
		_ = c.saver.add(c, saveJob{ended, c.options.Autosave, true}) // an autosave is never refused
	}
}
