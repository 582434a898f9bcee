package progress

import (
	"errors"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/signal"
)

// ErrBlocked is what a blocked guest is told.
var ErrBlocked = errors.New("the host has blocked this player")

// Other is another player. Its name is its own text.
type Other struct {
	Key  string `json:"key"`
	Name string `json:"name"`
}

// KeyText returns a key as text, which is empty for a player who has none.
func KeyText(key coop.PlayerKey) string {
	if key == (coop.PlayerKey{}) {
		return ""
	}
	return key.String()
}

// Others returns those of a run whom this player could block. The lists are by slot.
func (p *Progress) Others(keys []coop.PlayerKey, names []string) []Other {
	others, seen := []Other{}, map[coop.PlayerKey]bool{{}: true, p.Key(): true}
	for slot, key := range keys[:min(len(keys), len(names))] {
		if !seen[key] {
			others, seen[key] = append(others, Other{key.String(), names[slot]}), true
		}
	}
	return others
}

// Block keeps a player out of the rooms that this one hosts. The name is for the list.
func (p *Progress) Block(key coop.PlayerKey, name string) error {
	if key == p.Key() {
		return errors.New("that key is this player's own")
	}
	return p.write(func(open *profile.Profile) (profile.Ticket, error) {
		return open.SetTie(profile.Tie{Player: key, Kind: profile.Blocked, Name: signal.CleanName(name)})
	})
}

// Unblock lifts a block.
func (p *Progress) Unblock(key coop.PlayerKey) error {
	return p.write(func(open *profile.Profile) (profile.Ticket, error) {
		if open.Tie(key) != profile.Blocked {
			return 0, errors.New("that player is not blocked")
		}
		return open.SetTie(profile.Tie{Player: key})
	})
}

// Admit is the admission check of a host, and of a guest who may become one. It lets in the
// player's own key, which is a second tab or a copy: a ledger pays for a run only once.
func (p *Progress) Admit(guest coop.Applicant) error {
	open := p.Profile()
	if open == nil {
		return nil
	}
	err := open.Admit(guest)
	if errors.Is(err, profile.ErrBlocked) {
		return ErrBlocked
	}
	return err
}
