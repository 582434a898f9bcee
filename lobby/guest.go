package lobby

import "time"

// Guest is a guest's side of a lobby, for one term. A [Status] or a [Plan] says that the host
// has moved on from any run, so the driver lets go of its own before it passes one on.
type Guest struct {
	outputs
	player *Player
	host   MemberID
	link   linkState
	status Status

	// plan waits for its match to load, since planAt.
	plan   *Plan
	planAt time.Duration
	// told is the progress that the host was last told, at toldAt.
	told   Progress
	toldAt time.Duration
}

type linkState uint8

const (
	unlinked linkState = iota
	// owesProof has named a key in its hello, and no challenge has followed.
	owesProof
	greeted
)

// NewGuest begins a term.
func NewGuest(p *Player, host MemberID) *Guest {
	if p.Identity.Key != (Key{}) && p.Identity.Sign == nil {
		panic("lobby: an identity with a Key needs Sign")
	}
	g := &Guest{player: p, host: host}
	g.forgetStatus()
	return g
}

// Connect greets the host on a new link. The hello has what the driver knows of its runs, if
// anything, and the guest adds who it is.
func (g *Guest) Connect(hello Hello) {
	p := g.player
	hello.Fingerprint, hello.Loadout = p.Game.Fingerprint, p.Loadout
	hello.Key, hello.Choice = p.Identity.Key, p.choice
	hello.Couch, hello.SitsOut = p.Couch, p.SitsOut
	hello.Fetches = p.Fetcher != nil
	g.link = greeted
	if hello.Key != (Key{}) {
		g.link = owesProof
	}
	g.forgetLoad()
	g.emit(Send{g.host, hello})
}

// Connected reports whether the present link has carried a hello.
func (g *Guest) Connected() bool { return g.link != unlinked }

// Disconnect says that the link has closed.
func (g *Guest) Disconnect() {
	g.link = unlinked
	g.forgetStatus()
	g.emit(StatusChanged{})
}

// forgetStatus goes back to what a guest knows without a link.
func (g *Guest) forgetStatus() {
	p := g.player
	g.status = Status{
		MaxPlayers: p.Game.MaxPlayers, Bots: p.Setup.Bots, Settings: p.Setup.Settings,
		Linked: []Linked{{ID: g.host, Compatible: true}},
	}
}

func (g *Guest) forgetLoad() {
	g.plan = nil
	g.told, g.toldAt = Progress{}, 0
}

// Status returns the lobby as the host last told of it.
func (g *Guest) Status() Status { return g.status }

// JoinsLate reports whether the guest is loading for a run that is under way.
func (g *Guest) JoinsLate() bool { return g.plan != nil && g.plan.Running }

// SetLoadout replaces the guest's loadout for the runs to come.
func (g *Guest) SetLoadout(loadout []byte) {
	g.player.Loadout = loadout
	if g.Connected() {
		g.emit(Send{g.host, LoadoutChange{Loadout: loadout}})
	}
}

// Receive takes a message from the host.
func (g *Guest) Receive(now time.Duration, m Message) {
	switch m := m.(type) {
	case Challenge:
		g.prove(m)
	case Keys:
		g.player.LearnKeys(m.Members)
		g.emit(StatusChanged{})
	case Status:
		g.leaveRun()
		g.hearStatus(m)
	case Plan:
		g.leaveRun()
		if !g.player.SitsOut {
			g.consider(now, m)
		}
	case Preview:
		g.player.notePreview(m.Plan)
	case SitOut:
		g.player.SitsOut = false
		g.emit(StatusChanged{})
	}
}

func (g *Guest) leaveRun() {
	if g.player.stage == Playing {
		g.player.ReturnToLobby()
	}
}

// prove answers one challenge on a link, and only for a key that its hello has named.
func (g *Guest) prove(c Challenge) {
	if g.link != owesProof {
		return
	}
	g.link = greeted
	p, own := g.player, &g.player.Identity
	text := c.Text(own.Server, p.Game.Fingerprint.Game, string(own.Code), p.Self)
	g.emit(Send{g.host, Proof{Signature: own.Sign(text), Server: own.Server}})
}

func (g *Guest) hearStatus(status Status) {
	p := g.player
	g.status, g.plan = status, nil
	p.Setup.Settings, p.Setup.Bots = status.Settings, status.Bots
	if own, _ := status.Link(p.Self); status.Loading && own.Compatible && !p.SitsOut {
		g.load()
		return
	}
	p.ReturnToLobby()
	g.emit(StatusChanged{})
}

// load follows a host that is loading.
func (g *Guest) load() {
	p := g.player
	if p.stage != Loading {
		p.stage = Loading
		g.forgetLoad()
	}
	p.Load(p.Setup.Settings)
	g.emit(ProgressChanged{})
}

// consider accepts a plan or refuses it, once its match has loaded.
func (g *Guest) consider(now time.Duration, plan Plan) {
	p := g.player
	p.Setup.Settings = plan.Settings
	// Nothing is loaded for a plan that would be refused anyway.
	unloaded := p.Game
	unloaded.Fingerprint.Match = plan.Fingerprint.Match
	if _, fetching := p.fetching(); fetching {
		unloaded.Fingerprint.Content, unloaded.Picks = plan.Fingerprint.Content, nil
		for _, seat := range plan.Seats {
			unloaded.Picks = append(unloaded.Picks, seat.Pick)
		}
	}
	if g.refuses(plan, unloaded) {
		return
	}
	if !p.Load(plan.Settings) {
		g.awaitMatch(now, plan)
		return
	}
	if g.refuses(plan, p.LoadedGame()) {
		return
	}
	p.stage = Playing
	g.emit(Planned{Plan: plan})
	g.emit(Send{g.host, Verdict{Run: plan.Run, Accepted: true}})
}

func (g *Guest) refuses(plan Plan, game Game) bool {
	err := plan.Check(game, g.player.Self)
	if err != nil {
		g.emit(Send{g.host, Verdict{Run: plan.Run}})
		g.emit(Failed{err})
	}
	return err != nil
}

func (g *Guest) awaitMatch(now time.Duration, plan Plan) {
	if g.player.stage != Loading {
		g.status.Linked = []Linked{{ID: g.player.Self, Compatible: true}}
		g.load()
	}
	g.plan, g.planAt = &plan, now
}

// Tick moves a load on. Call it while the host is linked.
func (g *Guest) Tick(now time.Duration) {
	p := g.player
	if p.stage != Loading {
		return
	}
	progress := p.Progress()
	if progress != g.told && (progress.Ready || now-g.toldAt >= progressInterval) {
		g.told, g.toldAt = progress, now
		g.emit(Send{g.host, progress})
		g.emit(ProgressChanged{})
	}
	switch plan := g.plan; {
	case plan == nil:
	case progress.Ready:
		g.plan = nil
		g.consider(now, *plan)
	case p.LoadOverdue(now - g.planAt):
		g.emit(LoadFailed{ErrLoadTimeout})
	}
}
