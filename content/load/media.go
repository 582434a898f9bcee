package load

import (
	"cmp"
	"maps"
	"slices"

	"github.com/coopkit/coopkit/content"
)

// maxMedia is the most bytes of pictures, sounds and fonts that a match offers to others.
const maxMedia = 48 << 20

// SetSharing has [Status.Layers] carry the pictures, sounds and fonts of the layers that are not [Kept].
// A client calls it for each seat, with true if it shares or fetches content.
func (m *Match) SetSharing(sharing bool) { m.locked(func() { m.sharing = sharing }) }

// take puts another player's layers in place of the documents, and its media over the files.
func (p *pack) take(given *content.Set) {
	p.documents = given.WithMedia(nil)
	p.layers++
	for path, data := range given.Media() {
		p.files[path] = file{given: data, path: path, order: p.layers}
	}
}

// noteLayers keeps what the layers gave, as far as they could be read.
func (r *request) noteLayers() {
	if r.pack == nil {
		return
	}
	layers, sharing := r.pack.documents, false
	r.match.locked(func() { sharing = r.match.sharing })
	if sharing && r.ctx.Err() == nil {
		_ = guarded(func() error { // a file system that panics fails the stage that reads from it
			layers = r.pack.parcel()
			return nil
		})
	}
	r.match.locked(func() { r.layers = layers })
}

// parcel returns the documents with the media, of which those of later layers are the last to be left out.
func (p *pack) parcel() *content.Set {
	paths := slices.SortedFunc(maps.Keys(p.files), func(a, b string) int {
		return cmp.Or(p.files[b].order-p.files[a].order, cmp.Compare(a, b))
	})
	media, room := map[string][]byte{}, maxMedia
	for _, path := range paths {
		if p.files[path].kept || content.CheckListing([]content.File{{Name: "/" + path}}) != nil {
			continue
		}
		data, err := p.files[path].read()
		if err != nil {
			continue // a stage that needs it says so
		}
		room -= len(data)
		if room < 0 {
			break
		}
		media[path] = data
	}
	return p.documents.WithMedia(media)
}
