//go:build !coopkit_dev

package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

// worldID names a stored save. Two tabs may play one run differently, so the run's id would not do. Zero is a new game.
type worldID uint64

func (id worldID) String() string { return fmt.Sprintf("%016x", uint64(id)) }

// world describes the last save that a tab has made of a run.
type world struct {
	ID       worldID    `cbor:"1,keyasint"`
	Run      coop.RunID `cbor:"2,keyasint"`
	First    coop.RunID `cbor:"3,keyasint"`
	Step     rules.Step `cbor:"4,keyasint"`
	StepRate int        `cbor:"5,keyasint"`
	Version  string     `cbor:"6,keyasint"`
	Names    []string   `cbor:"7,keyasint"`
	// SavedAt is in Unix milliseconds.
	SavedAt int64 `cbor:"8,keyasint"`
}

func describe(save *replay.Replay) world {
	h := save.Header
	first := h.Resumed.Then(h.Run, save.Last).First
	return world{Run: h.Run, First: first, Step: save.Last, StepRate: h.StepRate, Version: h.Version, Names: h.Names}
}

// slackSeconds is by how much the saves of friends who stop together may differ.
const slackSeconds = 10

// isPast reports whether the world has play that a run from another save leaves out.
func (w world) isPast(from coop.Resumed) bool {
	return w.First == from.First && w.Step > from.Step+rules.Step(slackSeconds*w.StepRate)
}

// isContinuedBy is for the first save of a run in a tab. Another version may have upgraded the world badly.
func (w world) isContinuedBy(save *replay.Replay) bool {
	h := save.Header
	rejoined := w.Run == h.Run && w.Step <= save.Last
	resumed := w.Run == h.Resumed.Run && !w.isPast(h.Resumed) && w.Version == h.Version
	return rejoined || resumed
}

// label has the names that others have typed, so show it as text.
func (w world) label(formatTime func(unixMilli int64) string) string {
	names := slices.DeleteFunc(slices.Clone(w.Names), func(name string) bool { return name == "" })
	seconds := int(w.Step) / max(1, w.StepRate)
	return fmt.Sprintf("%s, %d:%02d played: %s", formatTime(w.SavedAt), seconds/60, seconds%60, strings.Join(names, ", "))
}

// choice is the world that the player's next room opens on. The zero value is the newest.
type choice struct {
	made bool
	id   worldID
}

// among takes a list with the newest first.
func (c choice) among(list []world) worldID {
	if c.made || len(list) == 0 {
		return c.id
	}
	return list[0].ID
}
