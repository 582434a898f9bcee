package member

import (
	"bytes"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/internal/fetch"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
)

// Layered is a loader whose matches can be shared.
type Layered interface {
	lobby.Loader
	// Settings returns those of the match that is asked for, if one is.
	Settings() (settings []byte, asked bool)
	// Layers returns what its layers gave, and whether they have been read as far as they can be.
	Layers() (layers *content.Set, read bool)
	// LoadFrom loads that match anew, on the host's layers.
	LoadFrom(layers *content.Set)
}

// sharing is a member's part in giving the host's content to a guest that lacks it: first the
// lobby's, and then the layers of each match.
type sharing struct {
	m *Member
	// fetcher is nil unless this player fetches.
	fetcher *fetch.Fetcher
	// shared is a host's last word. It outlasts a link, so that a load which has failed for want
	// of the host's files is not given up meanwhile.
	shared *wire.Shared
}

// FetchWith has the member take the host's content where its own differs.
func (m *Member) FetchWith(f *fetch.Fetcher) { m.sharing.fetcher, m.Player.Fetcher = f, &m.sharing }

// Fetching reports whether the member waits for the host's content, or to learn if it needs that.
func (m *Member) Fetching() bool { return m.sharing.lack() != lacksNothing }

// AcceptContent is the player's consent to what was last offered.
func (m *Member) AcceptContent() {
	if f := m.sharing.fetcher; f != nil {
		f.Accept()
	}
}

type lack uint8

const (
	lacksNothing lack = iota
	lacksContent
	// lacksWord has yet to learn whether its layers are the host's.
	lacksWord
	lacksLayers
)

func (s *sharing) match() Layered {
	match, _ := s.m.Player.Loader.(Layered)
	return match
}

func (s *sharing) lack() lack {
	g, isGuest := s.m.role.(*guest)
	p, shared, match := s.m.Player, s.shared, s.match()
	switch {
	case !isGuest || shared == nil || p.Stage() == lobby.Playing:
		return lacksNothing
	case shared.Content != p.Game.Fingerprint.Content:
		return lacksContent
	case match == nil || !shared.Matches:
		return lacksNothing
	}
	settings, asked := match.Settings()
	own, read := match.Layers()
	named := shared.Read && bytes.Equal(shared.Settings, settings)
	switch {
	case !asked || !named && g.lobby.JoinsLate(): // that is a run which the host has left behind
		return lacksNothing
	case !named || !read:
		return lacksWord
	case own.Hash() != shared.Layers && shared.Layers != content.Hash{}:
		return lacksLayers
	}
	return lacksNothing
}

// Fetching implements [lobby.Fetcher].
func (s *sharing) Fetching() (progress lobby.Progress, fetching bool) {
	switch s.lack() {
	case lacksNothing:
		return progress, false
	case lacksWord:
		progress = s.match().Progress()
		progress.Ready = false
		return progress, true
	}
	return lobby.Progress{Permille: uint16(1000 * s.fetcher.Share()), Stage: "fetching"}, true
}

// fetch is a linked guest's tick.
func (s *sharing) fetch(host *peerlink.Peer) {
	switch s.lack() {
	case lacksContent:
		if s.shared.Content == (content.Hash{}) {
			s.m.owner.UseContent(nil)
		} else if set := s.want(host, s.shared.Content, s.m.Player.Game.Content()); set != nil {
			s.m.owner.UseContent(set)
		}
	case lacksLayers:
		own, _ := s.match().Layers()
		if set := s.want(host, s.shared.Layers, own); set != nil {
			s.match().LoadFrom(set)
		}
	default:
		if s.fetcher != nil {
			s.fetcher.Cancel()
		}
	}
}

func (s *sharing) want(host *peerlink.Peer, hash content.Hash, have *content.Set) *content.Set {
	set, request, err := s.fetcher.Want(hash, have)
	if err != nil {
		s.m.owner.Fail(fault.Content.Wrap(err))
	} else if request != nil {
		host.Send(peerlink.Reliable, wire.Encode(*request))
	}
	return set
}

func (s *sharing) hear(shared wire.Shared) {
	if shared.Withheld {
		s.forget()
	} else if s.fetcher != nil {
		s.shared = &shared
	}
}

// forget gives up on the last host's content, and lets go of a load that has waited for it.
func (s *sharing) forget() {
	if s.lack() != lacksNothing {
		s.m.Player.ReturnToLobby()
		s.fetcher.Cancel()
	}
	s.shared = nil
}

func (s *sharing) relink() {
	if s.fetcher != nil {
		s.fetcher.Relink()
	}
}

func (s *sharing) receive(host *peerlink.Peer, chunk wire.Chunk) {
	if s.lack() == lacksNothing {
		return
	}
	reply, whole, err := host.Content.Add(chunk, fetch.MostReply)
	switch {
	case err != nil:
		host.Content = peerlink.Download{} // it is the rest of a reply that was no longer wanted
	case whole:
		host.Content = peerlink.Download{}
		s.fetcher.Receive(reply)
	default:
		s.fetcher.NoteProgress(host.Content.Progress())
	}
}

// serve tells a guest that fetches what there is, and answers its request once the last reply has arrived.
func (s *sharing) serve(g *remote) {
	p := s.m.Player
	if !g.hello.Fetches || !g.peer.Linked() {
		return
	}
	shared, layers := wire.Shared{Content: p.Game.Fingerprint.Content, Withheld: !p.Shares}, (*content.Set)(nil)
	if match := s.match(); match != nil && p.Shares {
		shared.Matches = true
		shared.Settings, _ = match.Settings()
		layers, shared.Read = match.Layers()
		shared.Layers = layers.Hash()
	}
	if g.shared == nil || !g.shared.Equal(shared) {
		g.shared = new(shared)
		g.peer.Send(peerlink.Reliable, wire.Encode(shared))
	}
	request := g.request
	if request == nil || !p.Shares || g.peer.SendingContent() {
		return
	}
	g.request = nil
	for _, set := range []*content.Set{p.Game.Content(), layers} {
		if set != nil && set.Hash() == request.Set {
			g.peer.SendContent(fetch.Reply(*request, set))
			return
		}
	}
}
