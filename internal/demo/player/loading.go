package player

import "github.com/coopkit/coopkit/coop"

// Loader is one player on the loading screen, whose Progress is from 0 to 1.
type Loader struct {
	Name     string  `json:"name"`
	Progress float64 `json:"progress"`
	Ready    bool    `json:"ready"`
}

func loadersOf(e coop.Loading) (loaders []Loader) {
	for _, p := range e.Players {
		loaders = append(loaders, Loader{p.Name, p.Progress, p.Ready})
	}
	return loaders
}
