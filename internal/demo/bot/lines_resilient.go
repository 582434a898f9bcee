package bot

import (
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

// Joined is a player entering the run.
type Joined struct {
	Slot      rules.Slot `json:"slot"`
	Step      rules.Step `json:"step"`
	Name      string     `json:"name"`
	Returning bool       `json:"returning"`
}

func (l Joined) String() string {
	return fmt.Sprintf("step %d: %s entered slot %d", l.Step, l.Name, l.Slot)
}

// Migrated is a new host taking over.
type Migrated struct {
	Host int        `json:"host"`
	Step rules.Step `json:"step"`
}

func (l Migrated) String() string {
	return fmt.Sprintf("step %d: slot %d is the host now", l.Step, l.Host)
}

// Reconnecting is the host being lost, or found again.
type Reconnecting struct {
	Lost bool `json:"lost"`
}

func (l Reconnecting) String() string {
	if l.Lost {
		return "reconnecting..."
	}
	return "connected again"
}

// Syncing is the progress of a snapshot, in bytes.
type Syncing struct {
	Received int `json:"received"`
	Total    int `json:"total"`
}

func (l Syncing) String() string { return fmt.Sprintf("snapshot: %d of %d bytes", l.Received, l.Total) }

// Resynced is a snapshot replacing the state.
type Resynced struct {
	From rules.Step `json:"from"`
	To   rules.Step `json:"to"`
}

func (l Resynced) String() string {
	return fmt.Sprintf("a snapshot took the run from step %d to %d", l.From, l.To)
}

func (Joined) event() string       { return "joined" }
func (Migrated) event() string     { return "migrated" }
func (Reconnecting) event() string { return "reconnecting" }
func (Syncing) event() string      { return "syncing" }
func (Resynced) event() string     { return "resynced" }
