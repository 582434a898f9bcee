package progress

import (
	"errors"
	"slices"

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

// Block keeps a player out of the rooms that this one hosts, its matches and its chat. The name is for the list.
func (p *Progress) Block(key coop.PlayerKey, name string) error {
	return p.tie(key, profile.Blocked, name)
}

// Befriend has the list of rooms show where a player is, if that player does likewise.
func (p *Progress) Befriend(key coop.PlayerKey, name string) error {
	return p.tie(key, profile.Friend, name)
}

func (p *Progress) tie(key coop.PlayerKey, kind profile.TieKind, name string) error {
	if key == p.Key() {
		return errors.New("that key is this player's own")
	}
	return p.write(func(open *profile.Profile) (profile.Ticket, error) {
		return open.SetTie(profile.Tie{Player: key, Kind: kind, Name: signal.CleanName(name)})
	})
}

// Unblock lifts a block.
func (p *Progress) Unblock(key coop.PlayerKey) error {
	return p.untie(key, profile.Blocked, "that player is not blocked")
}

// Unfriend forgets a friend.
func (p *Progress) Unfriend(key coop.PlayerKey) error {
	return p.untie(key, profile.Friend, "that player is no friend")
}

func (p *Progress) untie(key coop.PlayerKey, kind profile.TieKind, otherwise string) error {
	return p.write(func(open *profile.Profile) (profile.Ticket, error) {
		if open.Tie(key) != kind {
			return 0, errors.New(otherwise)
		}
		return open.SetTie(profile.Tie{Player: key})
	})
}

// Blocks implements [coop.Ties].
func (p *Progress) Blocks(key coop.PlayerKey) bool {
	open := p.Profile()
	return open != nil && open.Blocks(key)
}

// Blocked implements [coop.Ties].
func (p *Progress) Blocked() []coop.PlayerKey { return p.tied((*profile.Profile).Blocked) }

// Friends implements [coop.Ties].
func (p *Progress) Friends() []coop.PlayerKey { return p.tied((*profile.Profile).Friends) }

func (p *Progress) tied(list func(*profile.Profile) []coop.PlayerKey) []coop.PlayerKey {
	if open := p.Profile(); open != nil {
		return list(open)
	}
	return nil
}

// NamesOf returns what this player calls some of its friends.
func (p *Progress) NamesOf(keys [][32]byte) (names []string) {
	if open := p.Profile(); open != nil && len(keys) > 0 {
		for _, tie := range open.Ties() {
			if slices.Contains(keys, [32]byte(tie.Player)) {
				names = append(names, tie.Name)
			}
		}
	}
	return names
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
