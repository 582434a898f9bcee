package load

import (
	"maps"

	"github.com/coopkit/coopkit/content"
)

// Kept returns a layer that a [Match] reads once, and keeps for as long as each next plan has a
// kept layer of that name. So it does with what [Decode] makes of the layer's files, which no
// match may then change or free. It is for the common layer.
func Kept(layer Layer) Layer {
	layer.kept = true
	return layer
}

// keepsakes are what one load leaves to the next. Its methods need the match's lock.
type keepsakes struct {
	layers  map[string]*listedLayer
	decoded map[flightKey]any
}

// listedLayer is a folder as it was read.
type listedLayer struct {
	documents *content.Set
	skipped   []string
}

// retain forgets the layers that a plan does not keep, and returns the rest in a map of its own.
func (k *keepsakes) retain(plan []Layer) map[string]*listedLayer {
	retained := map[string]*listedLayer{}
	for _, layer := range plan {
		if listed := k.layers[layer.name]; layer.kept && listed != nil {
			retained[layer.name] = listed
		}
	}
	if len(retained) < len(k.layers) || k.decoded == nil {
		k.decoded = map[flightKey]any{}
	}
	k.layers = retained
	return maps.Clone(retained)
}

// keeps reports whether a file, whose bytes have a hash, is from a kept layer.
func (p *pack) keeps(name string, hash content.Hash) bool {
	if f, skipped := p.file(name); skipped {
		return f.kept
	}
	for _, listed := range p.kept {
		if own, ok := listed.documents.DocumentHash(name); ok && own == hash {
			return true
		}
	}
	return false
}
