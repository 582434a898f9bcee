package player

import (
	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/scene"
)

// Fetch is the host's content that the player lacks. It is zero once there is none.
type Fetch struct {
	// Paths are the host's words. They are set while the player is asked.
	Paths    []string `json:"paths"`
	Received int      `json:"received"`
	Bytes    int      `json:"bytes"`
}

func fetchOf(e coop.ContentOffered) *Fetch {
	fetch := &Fetch{Bytes: e.Bytes}
	for _, file := range e.Files {
		fetch.Paths = append(fetch.Paths, file.Path())
	}
	return fetch
}

// wardrobe follows the content in use, which is the host's after a fetch.
type wardrobe struct {
	own *demo.Catalog
	// lobby is the content that catalog was last read from. told is the catalog that the page has.
	lobby         *content.Set
	catalog, told *demo.Catalog
}

func (w *wardrobe) useLobby(set *content.Set) {
	if set == nil || set == w.lobby {
		return
	}
	if catalog, err := demo.ReadCatalog(set); err == nil { // or else the start says what is wrong
		w.lobby, w.catalog = set, catalog
	}
}

func (w *wardrobe) useOwn() { w.lobby, w.catalog = nil, w.own }

func (p *Player) changedLooks() *scene.Looks {
	w := &p.wardrobe
	if w.catalog == w.told {
		return nil
	}
	w.told = w.catalog
	return changed(&p.Looks, scene.LooksOf(w.catalog))
}
