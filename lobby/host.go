package lobby

import (
	"maps"
	"reflect"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// Host is the host's side of a lobby, for one term. It admits guests in every state.
type Host struct {
	outputs
	player *Player
	state  State
	now    time.Duration
	// since is when the lobby opened, or when it began to start, or when the plan went out.
	since time.Duration

	// guests have said hello on a link that is still open. They are in the order of their ids.
	guests []*guest
	// removed holds what to tell the server of a guest that this host has put out, whenever it lists one.
	removed map[MemberID]signal.Dismiss

	// changed says that the lobby may differ from published, its last status.
	changed     bool
	published   Status
	publishedAt time.Duration

	start     start
	preload   preload
	matchmade matchmade
}

// State is where a host's lobby stands.
type State uint8

const (
	// Undecided is a new host's, until it calls [Host.Open], [Host.Reopen] or [Host.Close].
	Undecided State = iota
	// Reopening waits for the server to open the room for a rematch.
	Reopening
	// Open takes players and changes of the setup.
	Open
	// Starting waits for everybody to load, and for the server's final roster.
	Starting
	// Confirming has sent the plan, and waits for the guests' verdicts.
	Confirming
	// Closed has a run, or has had one.
	Closed
)

// BeforeRun reports whether the state is one in which guests are shown the lobby.
func (s State) BeforeRun() bool { return s == Reopening || s == Open || s == Starting }

func (s State) unstarted() bool { return s == Reopening || s == Open }

// guest is the host's knowledge of the other end of one link.
type guest struct {
	id    MemberID
	hello Hello
	state guestState
	// challenge is the one that a guest who is proving must sign.
	challenge Challenge
	// underReview says that Admit is to be asked about it again.
	underReview bool
	progress    Progress
}

type guestState uint8

const (
	// proving owes the proof of its key.
	proving guestState = iota
	// admitted is the driver's, to bring into a run or to welcome.
	admitted
	// present is in the lobby.
	present
)

// NewHost begins a term. Former is the last term's host, or zero: a matchmade room waits only 3 s for it.
func NewHost(p *Player, former MemberID) *Host {
	if p.Random == nil {
		panic("lobby: a host needs Player.Random")
	}
	return &Host{player: p, removed: map[MemberID]signal.Dismiss{}, matchmade: matchmade{former: former}}
}

// State says where the lobby stands.
func (h *Host) State() State { return h.state }

// become is the one place where the state changes.
func (h *Host) become(next State) {
	if !h.state.unstarted() || !next.unstarted() { // a roster may turn one of those into the other
		h.since = h.now
	}
	h.state = next
}

// Open opens a lobby in a room that is not closed. Each guest that is linked needs [Host.Welcome] anew.
func (h *Host) Open(now time.Duration) { h.open(now, Open) }

// Reopen is Open for a room that was closed for a run: a rematch.
func (h *Host) Reopen(now time.Duration) {
	h.emit(Tell{signal.Reopen{}})
	h.open(now, Reopening)
}

func (h *Host) open(now time.Duration, state State) {
	h.now = now
	h.become(state)
	h.player.ReturnToLobby()
	h.start = start{}
	h.recall()
	h.matchmade.expecting = h.player.Roster.Match != nil
	h.changed, h.published = true, Status{}
	for _, g := range h.guests {
		g.progress = Progress{}
		if g.state != proving {
			// The app may have changed its mind, or have taken the guest over from another host unasked.
			g.state, g.underReview = admitted, true
		}
	}
}

// Close is for a new host that carries a run on.
func (h *Host) Close() {
	h.become(Closed)
	if !h.player.Roster.Started {
		h.emit(Tell{signal.Start{}})
	}
}

// Welcome puts an admitted guest in a lobby that is [State.BeforeRun]. With a run it
// has the guest wait for the next.
func (h *Host) Welcome(id MemberID) {
	g, p := h.admitted(id), h.player
	switch {
	case g == nil:
	case h.state.BeforeRun():
		g.state = present
		h.changed, h.published = true, Status{} // so that this guest is answered
	default:
		status := h.Status()
		status.Bots, status.Settings = p.Setup.Bots, p.Setup.Settings
		status.Closed = true
		h.emit(Send{id, status})
	}
}

// Receive takes a message from a guest's link. The roster must list a guest before its hello, or it is removed.
func (h *Host) Receive(from MemberID, m Message) {
	switch m := m.(type) {
	case Hello:
		h.hearHello(from, m)
	case Proof:
		h.hearProof(from, m)
	case LoadoutChange:
		h.changeLoadout(from, m.Loadout)
	case SlotChoice:
		if g := h.guest(from); g != nil {
			g.hello.Choice, h.changed = &m, true
		}
	case CouchChange:
		if g := h.guest(from); g != nil {
			g.hello.Couch, h.changed = m.Couch, true
		}
	case SitOut:
		h.hearSitOut(from, m.Out)
	case Progress:
		if g := h.guest(from); g != nil && g.state == present {
			h.noteProgress(&g.progress, m)
		}
	case Verdict:
		h.hearVerdict(from, m)
	}
}

// Disconnect says that the link to a guest has closed.
func (h *Host) Disconnect(id MemberID) {
	h.guests = slices.DeleteFunc(h.guests, func(g *guest) bool { return g.id == id })
	h.start.forget(id)
	h.changed = true
}

// RosterChanged follows each change of [Player.Roster]. The host says again whatever that
// disagrees with, since a lost connection may have swallowed it, or a restarted server may
// have an older word. Reconnected says that the roster is the first on its connection.
func (h *Host) RosterChanged(reconnected bool) {
	closed := h.player.Roster.Started
	switch {
	case h.state == Reopening && !closed:
		h.become(Open)
	case closed && h.state == Open, closed && h.state == Reopening && reconnected:
		h.emit(Tell{signal.Reopen{}})
		h.become(Reopening)
	case !closed && h.state >= Starting:
		h.emit(Tell{signal.Start{}})
	}
	removed := slices.Collect(maps.Keys(h.removed))
	sort.SliceStable(removed, func(i, j int) bool { return removed[i] < removed[j] })
	for _, id := range removed {
		if h.player.member(id) != nil {
			h.emit(Tell{h.removed[id]})
		} else if len(h.removed) > maxRemoved {
			delete(h.removed, id)
		}
	}
	h.changed = true
}

// SetSetup replaces the setup, and reports whether it could: only before the start, within
// [MaxSettings], with no save, and in no matchmade room.
func (h *Host) SetSetup(setup Setup) bool {
	fixed := h.player.Roster.Match != nil || h.player.Save != nil
	if !h.state.unstarted() || fixed || len(setup.Settings) > MaxSettings {
		return false
	}
	h.player.Setup, h.changed = setup, true
	return true
}

// maxRemoved bounds how many departed guests a host remembers.
const maxRemoved = 256

// Remove puts a guest out of the room for good. Why is what it is told.
func (h *Host) Remove(id MemberID, why signal.Error) {
	if !h.IsRemoved(id) && h.player.member(id) != nil {
		text := strings.ToValidUTF8(why.Text[:min(len(why.Text), signal.MaxText)], "")
		h.removed[id] = signal.Dismiss{Member: id, Cause: why.Cause, Text: text, Detail: why.Detail}
		h.emit(Tell{h.removed[id]})
	}
	if h.IsRemoved(id) {
		h.emit(Send{id, Status{Removal: signal.Encode(h.removed[id])}})
	}
	if h.guest(id) != nil {
		h.Disconnect(id)
	}
	h.emit(Removed{id})
}

// IsRemoved reports whether this host has put a member out. The driver takes no further link from it.
func (h *Host) IsRemoved(id MemberID) bool {
	_, removed := h.removed[id]
	return removed
}

// Tick moves the lobby on. Online says that a server is there to close the room for a start.
func (h *Host) Tick(now time.Duration, online bool) {
	h.now = now
	if h.state == Reopening && !h.player.Roster.Started {
		h.become(Open) // no server had closed the room
	}
	h.review()
	if h.player.Roster.Match != nil {
		h.tickMatchmade()
	}
	h.startPreload()
	if h.state == Starting && h.mayPlan(online) {
		h.plan()
	}
	switch h.state {
	case Open, Starting:
		h.publish()
	case Confirming:
		h.awaitVerdicts()
	}
}

// Status returns the lobby as the guests last heard of it. In a run it says only who is linked.
func (h *Host) Status() Status {
	if h.state.BeforeRun() {
		return h.published
	}
	return Status{MaxPlayers: h.player.Game.MaxPlayers, Linked: h.linked(admitted), Couches: h.couches()}
}

func (h *Host) publish() {
	if !h.changed || h.published.Loading && h.now-h.publishedAt < progressInterval {
		return
	}
	h.changed, h.publishedAt = false, h.now
	p := h.player
	status := Status{
		MaxPlayers: p.Game.MaxPlayers, Bots: h.bots(), Settings: p.Setup.Settings,
		CanStart: h.canStart(), Loading: p.stage == Loading, Linked: h.linked(present), Couches: h.couches(),
	}
	if p.Save != nil {
		status.Resumed, status.Saved = p.Save.Resumed, h.savedSlots()
	}
	if !reflect.DeepEqual(status, h.published) {
		h.published = status
		for _, g := range h.guests {
			if g.state == present { // a status would call off an earlier run's ending
				h.emit(Send{g.id, status})
			}
		}
	}
	h.sharePreview()
	h.emit(StatusChanged{})
	if status.Loading {
		h.emit(ProgressChanged{})
	}
}

// linked lists the host, and the guests that have come at least so far.
func (h *Host) linked(least guestState) []Linked {
	var linked []Linked
	for _, g := range h.guests {
		if g.state >= least {
			linked = append(linked, Linked{g.id, h.compatible(g), g.progress, g.hello.SitsOut})
		}
	}
	linked = append(linked, Linked{h.player.Self, true, h.start.progress, false})
	sort.SliceStable(linked, func(i, j int) bool { return linked[i].ID < linked[j].ID })
	return linked
}

// compatible is also true of a guest that will be, once it has fetched the content.
func (h *Host) compatible(g *guest) bool {
	theirs, own := g.hello.Fingerprint, h.player.Game.Fingerprint
	if g.hello.Fetches && h.player.Shares {
		theirs.Content = own.Content
	}
	return theirs == own
}

func (h *Host) bots() int { return max(0, min(h.player.Setup.Bots, h.player.Game.MaxPlayers-1)) }

func (h *Host) guest(id MemberID) *guest {
	if i := slices.IndexFunc(h.guests, func(g *guest) bool { return g.id == id }); i >= 0 {
		return h.guests[i]
	}
	return nil
}

// admitted returns nil for a guest that has not come so far.
func (h *Host) admitted(id MemberID) *guest {
	if g := h.guest(id); g != nil && g.state != proving {
		return g
	}
	return nil
}
