package player

import (
	"errors"
	"slices"
	"sync"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo/progress"
)

var errKicked = errors.New("the host has removed this player from the room")

// door keeps those who were kicked out of one room. The client asks it from its tick.
type door struct {
	progress *progress.Progress
	mu       sync.Mutex
	kicked   []coop.PlayerKey
}

func (d *door) admit(guest coop.Applicant) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !guest.Matched && slices.Contains(d.kicked, guest.Key) {
		return errKicked
	}
	return d.progress.Admit(guest)
}

func (d *door) shut(key coop.PlayerKey) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if key != (coop.PlayerKey{}) && key != d.progress.Key() {
		d.kicked = append(d.kicked, key)
	}
}

// Kick puts a guest out, and keeps it out of this room.
func (p *Player) Kick(id coop.MemberID) {
	for _, member := range p.flow.Snapshot().Room.Players {
		if member.ID == id {
			p.seat.door.shut(member.Key)
		}
	}
	p.Client.Kick(id)
}

// Block keeps a player out of this one's rooms from now on, and puts it out of the present one.
func (p *Player) Block(key coop.PlayerKey, name string) error {
	if err := p.Progress.Block(key, name); err != nil {
		return err
	}
	if now := p.flow.Snapshot(); !now.Room.Matched { // among strangers the host is only whoever was chosen
		for _, member := range now.Room.Players {
			if member.Key == key {
				p.Client.Kick(member.ID) // which a guest's client ignores
			}
		}
	}
	return nil
}
