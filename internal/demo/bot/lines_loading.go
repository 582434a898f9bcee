package bot

import (
	"fmt"
	"strings"

	"github.com/coopkit/coopkit/coop"
)

// Loading is everybody's progress with the host's map.
type Loading struct {
	Players []LoadingPlayer `json:"players"`
}

// LoadingPlayer is one member's progress, from 0 to 1.
type LoadingPlayer struct {
	Name     string  `json:"name"`
	Progress float64 `json:"progress"`
	Ready    bool    `json:"ready"`
}

func loadingLine(e coop.Loading) Loading {
	line := Loading{Players: []LoadingPlayer{}}
	for _, p := range e.Players {
		line.Players = append(line.Players, LoadingPlayer{p.Name, p.Progress, p.Ready})
	}
	return line
}

func (Loading) event() string { return "loading" }

func (l Loading) String() string {
	var players []string
	for _, p := range l.Players {
		players = append(players, fmt.Sprintf("%s %.0f%%", p.Name, 100*p.Progress))
	}
	return "loading: " + strings.Join(players, ", ")
}
