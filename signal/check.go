package signal

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"
)

// Each check cleans what people type and refuses what programs got wrong.

const maxCause = 32

func (m *Create) check() error {
	m.Version, m.Name = Version, CleanName(m.Name)
	m.GraceSeconds = min(m.GraceSeconds, MaxGraceSeconds)
	return cmp.Or(checkEntry(m.Game, m.Pick, m.Password), checkString("game version", m.GameVersion, MaxGame),
		checkString("secret", m.Secret, MaxPassword), m.Listing.check(), checkCouch(m.Couch), m.Ties.check())
}

// check leaves the code to the room, which answers BadCode.
func (m *Join) check() error {
	m.Version, m.Name = Version, CleanName(m.Name)
	return cmp.Or(checkString("token", string(m.Token), MaxToken), checkBytes("record", &m.Record, MaxRecord), checkEntry(m.Game, m.Pick, m.Password),
		checkCouch(m.Couch), m.Ties.check())
}

func checkEntry(game, pick, password string) error {
	return cmp.Or(checkString("game name", game, MaxGame), checkString("pick", pick, MaxPick), checkString("password", password, MaxPassword))
}

func (m *Choose) check() error {
	return checkString("pick", m.Pick, MaxPick)
}

func (m *Rename) check() error { //nolint:unparam // as every message has it
	m.Name = CleanName(m.Name)
	return nil
}

func (m *SetCouch) check() error { return checkCouch(m.Couch) }

func checkCouch(couch uint8) error {
	if couch > MaxCouch {
		return malformed(fmt.Sprintf("a machine has at most %d players", MaxCouch+1))
	}
	return nil
}

func (m *Dismiss) check() error {
	if m.Member == 0 {
		return malformed("it names no member")
	}
	if m.Cause != LeftOut && m.Cause != Removed {
		return malformed("a guest is dismissed as left out or as removed")
	}
	m.Text = clean(m.Text, MaxText)
	return checkString("detail", string(m.Detail), maxCause)
}

func (m *Relay) check() error {
	if m.Peer == 0 {
		return malformed("it names no member")
	}
	if len(m.Data) > MaxRelay {
		return malformed("its data is too large")
	}
	if len(m.Data) == 0 {
		m.Data = nil
	}
	return nil
}

func (m *Welcome) check() error {
	if m.Self == 0 || !m.Code.valid() {
		return malformed("it lacks a member or a code")
	}
	return checkString("token", string(m.Token), MaxToken)
}

func (m *Roster) check() error {
	hostFirst := len(m.Members) > 0 && (m.Host == 0 || m.Members[0].ID == m.Host)
	most := MaxMembers
	if slices.ContainsFunc(m.Members, func(member Member) bool { return member.Dedicated }) {
		most++
	}
	if !hostFirst || len(m.Members) > most {
		return malformed("a roster is its host and then the guests")
	}
	for i, member := range m.Members {
		twin := slices.ContainsFunc(m.Members[:i], func(other Member) bool { return other.ID == member.ID })
		if member.ID == 0 || twin {
			return malformed("each member needs an id of its own")
		}
		err := cmp.Or(checkString("pick", member.Pick, MaxPick), checkString("subject", string(member.Subject), MaxSubject), checkCouch(member.Couch))
		if err != nil {
			return err
		}
		m.Members[i].Name = CleanName(member.Name)
	}
	return cmp.Or(m.Listing.check(), m.Setup.check(), checkBytes("record", &m.Record, MaxRecord), checkMatchmaking(m))
}

func (m *Error) check() error {
	if m.Cause == "" {
		return malformed("it has no cause")
	}
	m.Text = clean(m.Text, MaxText)
	return cmp.Or(checkString("cause", string(m.Cause), maxCause), checkString("detail", string(m.Detail), maxCause),
		checkString("cause", string(m.Dismissal), maxCause))
}

func checkBytes(what string, data *[]byte, limit int) error {
	if len(*data) > limit {
		return malformed(fmt.Sprintf("a %s is at most %d bytes", what, limit))
	}
	if len(*data) == 0 {
		*data = nil
	}
	return nil
}

func checkString(what, s string, limit int) error {
	if len(s) > limit || !utf8.ValidString(s) {
		return malformed(fmt.Sprintf("a %s is at most %d bytes of UTF-8", what, limit))
	}
	return nil
}
