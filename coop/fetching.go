package coop

import (
	"cmp"
	"slices"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/internal/fetch"
	"github.com/coopkit/coopkit/lobby"
)

// FetchOptions let a guest play with the host's content where its own differs. Its own files are never changed.
type FetchOptions struct {
	// Cache keeps each file by its hash, for next time. The default lasts as long as the client;
	// [load.DiskCache] outlasts it.
	Cache load.Cache
	// Limit is the most bytes that may differ, in the lobby's content or in a match's. The default is 64 MiB.
	Limit int
}

const defaultFetchLimit = 64 << 20

// ContentOffered says what the player lacks of the host's content, under [Options.Fetch]. Nothing is
// fetched before [Client.AcceptContent], and a start waits for this player as for any load. To decline, leave.
type ContentOffered struct {
	// Files are the host's text: show each Path as plain text.
	Files []content.File
	Bytes int
}

// Fetching is the progress of what was accepted, in bytes.
type Fetching struct {
	Received, Total int
}

// Fetched says that the host's content has taken the place of this player's own, for this seat. Files
// and Bytes count what had to come, and are zero if the cache had it all.
type Fetched struct {
	Files, Bytes int
}

func (ContentOffered) event() {}
func (Fetching) event()       {}
func (Fetched) event()        {}

// AcceptContent fetches what the last [ContentOffered] has listed.
func (c *Client[G]) AcceptContent() { c.order(func(s *seat) { s.member.AcceptContent() }) }

// Content returns the content of the seat's lobby, which is the host's after [Fetched], or nil with no seat.
func (c *Client[G]) Content() *content.Set {
	c.lockCore()
	defer c.unlockCore()
	if c.seat == nil {
		return nil
	}
	return c.seat.member.Player.Game.Content()
}

func (o *FetchOptions) withDefaults() *FetchOptions {
	if o == nil {
		return nil
	}
	return &FetchOptions{Cache: cmp.Or(o.Cache, load.MemoryCache(0)), Limit: cmp.Or(o.Limit, defaultFetchLimit)}
}

func (s *seat) newFetcher(options *FetchOptions) *fetch.Fetcher {
	return &fetch.Fetcher{Owner: owner{s}, Cache: options.Cache, Limit: options.Limit}
}

func (o owner) Offered(missing []content.File, size int) { o.s.emit(ContentOffered{missing, size}) }
func (o owner) Fetching(received, total int)             { o.s.emit(Fetching{received, total}) }
func (o owner) Fetched(files, size int)                  { o.s.emit(Fetched{files, size}) }

func (o owner) UseContent(set *content.Set) {
	if game, ok := o.s.gameOn(set); ok {
		o.s.member.Player.Game = game
		o.LobbyChanged()
	}
}

// gameOn fails the seat if the game has no use for that content.
func (s *seat) gameOn(set *content.Set) (game lobby.Game, ok bool) {
	game, err := lobby.NewGame(s.client.spec, set, slices.Clone(s.client.picks(set)))
	if err != nil {
		s.fail(failure(ReasonContent, err))
	}
	return game, err == nil
}
