package coop

import (
	"bytes"
	"maps"
	"slices"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// maxDismissed bounds how many departed guests a host remembers.
const maxDismissed = 256

// repeatOrders says again whatever the roster disagrees with. A lost connection
// may have swallowed it, or a restarted server may have an older word.
func (h *hostSide) repeatOrders() {
	if h.wantLocked != nil && *h.wantLocked != h.locked {
		h.tellRoom(signal.Lock{Locked: *h.wantLocked})
	}
	if want := h.wantListing; want != nil && (want.Public != h.listing.Public || !bytes.Equal(want.Info, h.listing.Info)) {
		h.tellRoom(*want)
	}
	h.tellSetup()
	h.tellEndingToRoom()
	switch started := h.lobby == nil || h.starting; {
	case started && !h.closed && h.recovery == nil:
		h.tellRoom(signal.Start{})
	case !started && h.closed && !h.reopening:
		h.tellRoom(signal.Reopen{})
		h.reopening = true
	}
	for _, id := range slices.Sorted(maps.Keys(h.dismissed)) {
		if h.member(id) != nil {
			h.tellRoom(h.dismissed[id])
		} else if len(h.dismissed) > maxDismissed {
			delete(h.dismissed, id)
		}
	}
}

// tellSetup keeps the server's copy of the setup fresh, in a room that can outlive its host.
// A match's room has its playlist instead.
func (h *hostSide) tellSetup() {
	inherited := h.has(rules.Migration) || h.search.serial != 0 || h.listedSearch.Serial != 0
	if !inherited || h.matchmade != nil {
		return
	}
	if data := h.setup.Encode(); !bytes.Equal(data, h.listedSetup) {
		h.listedSetup = data // until a roster says otherwise
		h.tellRoom(signal.Setup{Data: data})
	}
}
