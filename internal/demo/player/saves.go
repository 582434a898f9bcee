package player

import (
	"bytes"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

const autosaveInterval = 5 * time.Second

// keeper passes each autosave on to the page's store, and remembers the last for the menu.
type keeper struct {
	store  coop.SaveStore
	latest atomic.Pointer[replay.Replay]
}

func (k *keeper) Put(save []byte) error {
	if read, err := replay.Read(bytes.NewReader(save)); err == nil {
		k.latest.Store(read)
	}
	return k.store.Put(save)
}

// offer is what a [Request] to resume opens its room on.
type offer struct {
	file *replay.Replay
	step rules.Step
}

// Remember takes the newest save of an earlier visit, unless this one has made a newer.
func (p *Player) Remember(save *replay.Replay) { p.keeper.latest.CompareAndSwap(nil, save) }

// continuable says how far the newest save has come, or nothing if there is none to go on from.
func (p *Player) continuable() string {
	if save := p.keeper.latest.Load(); save != nil && !save.Ended {
		return scene.Clock(save.Last)
	}
	return ""
}

// Offer has the next request to resume go on from a save, or with nil from the newest.
// It reports whether there is a run to go on with.
func (p *Player) Offer(save []byte) bool {
	file := p.keeper.latest.Load()
	if save != nil {
		file, _ = replay.Read(bytes.NewReader(save)) // the page then shows its menu
	}
	if file == nil || file.Ended {
		return false
	}
	p.offer = offer{file, file.Last}
	return true
}

// OfferFrom has it go on from the step that a viewer shows.
func (p *Player) OfferFrom(v *Viewer) { p.offer = offer{v.file, v.playback().Step} }

// SavedHero is a slot of the save that a lobby was opened on.
type SavedHero struct {
	Slot rules.Slot `json:"slot"`
	Name string     `json:"name"`
	Pick string     `json:"pick"`
	// Taker is the member who will play it, or zero.
	Taker coop.MemberID `json:"taker"`
}

func savedHeroes(slots []coop.SavedSlot) (heroes []SavedHero, bots int) {
	for _, s := range slots {
		if s.Bot {
			bots++
		} else {
			heroes = append(heroes, SavedHero{s.Slot, s.Name, s.Pick, s.Taker})
		}
	}
	return heroes, bots
}
