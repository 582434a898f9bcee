package page

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/profiletest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestInput(t *testing.T) {
	in := parseInput("KeyA,ArrowRight,KeyS,Pointer|Space|12|-3|a|b")
	x, y := in.Stick()
	assert.Equal(t, []any{int8(0), int8(1), 12.0, -3.0, "a|b"}, []any{x, y, in.X, in.Y, in.Typed})
	assert.Equal(t, []bool{true, false, true, false}, []bool{in.Held("KeyQ", Pointer), in.Held("Space"), in.Pressed("Space"), in.Pressed("")})
	assert.Zero(t, parseInput(""))
}

func FuzzInput(f *testing.F) {
	f.Add("KeyA||NaN|0|")
	f.Fuzz(func(t *testing.T, line string) { require.False(t, parseInput(line).Held("")) })
}

// tabs are pages on one network.
type tabs struct {
	t       *testing.T
	ticker  cooptest.Ticker
	network *cooptest.Network
	open    []*tab
}

type tab struct {
	*lobby[testgame.Game]

	chat     *chat
	endpoint *cooptest.Endpoint
	pressed  uint32
	// storedCode and storedToken are what a reload would find.
	storedCode  signal.Code
	storedToken coop.Token
}

// machine is a browser, with what it keeps between visits.
type machine struct {
	stored  items
	db      *profiletest.DB
	version string
	// room is one that another tab is in.
	room signal.Code
}

type items map[item]string

func (s items) get(key item) string        { return s[key] }
func (s items) set(key item, value string) { s[key] = value }

// chatty is the test game with the page's chat.
type chatty struct {
	testgame.Rules

	version string
}

func (r chatty) Spec() rules.Spec {
	spec := r.Rules.Spec()
	spec.Version, spec.Message = r.version, Chat
	return spec
}

func newTabs(t *testing.T) *tabs {
	ts := &tabs{t: t}
	ts.network = cooptest.NewNetwork(&ts.ticker, cooptest.NetworkOptions{Seed: 1})
	return ts
}

// visit is from a browser of its own, to a game without saves.
func (ts *tabs) visit(code signal.Code, token coop.Token) *tab {
	return ts.visitFrom(&machine{stored: items{}}, code, token)
}

func (ts *tabs) visitFrom(m *machine, code signal.Code, token coop.Token) *tab {
	p := &tab{endpoint: ts.network.NewEndpoint()}
	game := &Game[testgame.Game]{Rules: chatty{testgame.Rules{Netcode: rules.Resilient}, m.version}}
	options := coop.Options{Rooms: p.endpoint, Ticker: &ts.ticker, Random: rand.NewPCG(1, uint64(len(ts.open)))}
	var saves *worlds
	if m.db != nil {
		saves = &worlds{
			open:   func() (kv.DB, error) { return m.db, nil },
			now:    func() time.Time { return time.Unix(0, 0).Add(ts.ticker.Now()) },
			random: rand.NewPCG(2, uint64(len(ts.open))).Uint64,
		}
		options.Autosave, options.AutosaveInterval, options.Identity = saves, time.Second, identityIn(m.stored)
	}
	client, err := coop.NewClient(game.Rules, options)
	require.NoError(ts.t, err)
	p.chat = newChat(game.Rules.Spec(), client.Send)
	p.lobby = &lobby[testgame.Game]{client: client, game: game, online: true, stored: m.stored, worlds: saves, remember: func(code signal.Code, token coop.Token) {
		p.storedCode, p.storedToken = code, token
	}}
	p.asksName, p.isOpenElsewhere = true, func(code string) bool { return code == string(m.room) }
	p.after = func(_ <-chan struct{}, work func()) { work() }
	p.enter(string(code), token)
	ts.open = append(ts.open, p)
	ts.pass(time.Second)
	return p
}

func (ts *tabs) pass(d time.Duration) {
	for ; d > 0; d -= cooptest.FrameInterval {
		ts.ticker.Advance(cooptest.FrameInterval)
		for _, p := range ts.open {
			for e := range p.client.Update(coop.Controls{Pressed: p.pressed}) {
				p.hear(e)
				p.chat.hear(e)
			}
			p.pressed = 0
			p.follow()
		}
	}
}

func TestFromTheLinkToARematchUnderANewHost(t *testing.T) {
	ts := newTabs(t)
	host := ts.visit("", "")
	assert.Equal(t, panel{stage: stageLobby, status: "Waiting for more players.", code: host.storedCode, players: []string{"Host"}, canChoose: true}, host.panel)
	heir, third := ts.visit(host.code, ""), ts.visit(host.code, "")
	heir.rename("Bo")
	ts.pass(time.Second)
	assert.Equal(t, []string{"Host", "Bo", "Guest 3"}, host.players)
	assert.Equal(t, []bool{true, false}, []bool{host.canStart, heir.canStart})

	host.client.Start()
	ts.pass(time.Second)
	require.Equal(t, stagePlaying, third.stage)
	host.client.Leave()
	ts.pass(3 * time.Second)
	third.pressed = testgame.ButtonFinish
	ts.pass(2 * time.Second)
	require.Equal(t, []stage{stageEnded, stageEnded}, []stage{heir.stage, third.stage})
	require.Equal(t, []bool{true, false}, []bool{heir.canRepeat, third.canRepeat})

	heir.client.Rematch()
	ts.pass(time.Second)
	assert.Equal(t, stageLobby, third.stage)
}

func TestAReloadWhoseRoomIsGoneOpensAnother(t *testing.T) {
	ts := newTabs(t)
	first := ts.visit("", "")
	first.client.Leave()
	ts.pass(time.Second)
	again := ts.visit(first.storedCode, first.storedToken)
	assert.Equal(t, stageLobby, again.stage)
	assert.NotEqual(t, first.storedCode, again.code)

	stranger := ts.visit(first.storedCode, "")
	assert.Equal(t, stageFailed, stranger.stage, "a friend's dead link is no new room")
	stranger.open(true)
	ts.pass(time.Second)
	assert.Equal(t, panel{stage: stageLobby, players: []string{"Host"}, canStart: true, canChoose: true}, stranger.panel)
}

func TestALobbyWhoseHostIsGoneOffersAWayOut(t *testing.T) {
	ts := newTabs(t)
	host := ts.visit("", "")
	guest := ts.visit(host.code, "")
	assert.False(t, guest.stranded)
	host.client.Start()
	ts.pass(time.Second)
	host.endpoint.Kill()
	guest.endpoint.Kill()
	late := ts.visit(host.code, "")
	assert.Equal(t, []any{stageLobby, true, "Trying to reach the host…"}, []any{late.stage, late.stranded, late.status})
	assert.NotContains(t, late.players, "Guest 2", "the seat of a closed tab")
}

func TestALateJoinerWithNoNameTypesOneFirst(t *testing.T) {
	ts := newTabs(t)
	host := ts.visit("", "")
	ts.visit(host.code, "")
	host.client.Start()
	ts.pass(time.Second)
	late := ts.visit(host.code, "")
	require.True(t, late.canEnter)
	late.rename("Cy")
	late.client.JoinRun()
	ts.pass(time.Second)
	assert.True(t, host.client.View(func(f coop.Frame[testgame.Game]) { assert.Equal(t, "Cy", f.Local.Names[2]) }))
	assert.Equal(t, stagePlaying, ts.visitFrom(machineOf("Di"), host.code, "").stage)
}

func TestChatInTheLobbyAndInARun(t *testing.T) {
	ts := newTabs(t)
	host := ts.visit("", "")
	guest := ts.visit(host.code, "")
	assert.True(t, guest.chat.say(" hello ") && guest.chat.say(" "))
	host.client.Start()
	ts.pass(time.Second)
	assert.True(t, host.chat.say("<b>"))
	assert.False(t, host.chat.say(strings.Repeat("x", rules.MaxMessage)), "the field keeps it")
	ts.pass(time.Second)
	assert.Equal(t, []said{{"Guest 2", "hello"}, {"Host", "<b>"}}, guest.chat.lines)
	assert.True(t, slices.ContainsFunc(host.chat.lines, func(l said) bool { return strings.HasPrefix(l.text, "Not sent: ") }))

	for range keptLines {
		guest.chat.add(said{text: "more"})
	}
	assert.Equal(t, slices.Repeat([]said{{text: "more"}}, keptLines), guest.chat.lines)
	assert.Nil(t, newChat(rules.Spec{Message: rules.CBOR[string](9)}, nil), "a game's own messages are no chat")
}

// notes is a view, and the pen that it draws with. It notes all that happens to either.
type notes struct{ lines []string }

func (n *notes) note(words ...any) {
	n.lines = append(n.lines, strings.TrimSpace(fmt.Sprintln(words...)))
}
func (n *notes) call(method string, args ...any) { n.note(method, args) }
func (n *notes) set(property string, value any)  { n.note(property, value) }
func (n *notes) Hear(e coop.Event)               { n.note(fmt.Sprintf("%T", e)) }

func (n *notes) Controls(in Input) coop.Controls {
	n.note("typed", in.Typed)
	return coop.Controls{}
}

func (*notes) Draw(c Canvas, _ coop.Frame[testgame.Game], _ time.Duration) { c.Rect(1, 2, 3, 4, "red") }

func TestAViewHearsEachEventAndDrawsOnceThereIsARun(t *testing.T) {
	var ticker cooptest.Ticker
	game := &Game[testgame.Game]{Rules: testgame.Rules{}, Options: func() coop.Options { return coop.Options{Ticker: &ticker} }}
	client, err := coop.NewClient(game.Rules, game.options())
	require.NoError(t, err)
	n := &notes{}
	s := screen[testgame.Game]{client, n}
	frame := func(input string) []string {
		n.lines = nil
		ticker.Advance(cooptest.FrameInterval)
		s.update(input, func(coop.Event) { client.Start() })
		s.draw(Canvas{n}, 0)
		s.draw(Canvas{}, 0)
		return n.lines
	}
	assert.Equal(t, []string{"typed hi"}, frame("||0|0|hi"))
	client.Host(game.host())
	all := slices.Concat(frame(""), frame(""), frame(""))
	assert.Subset(t, all, []string{"coop.Lobby", "coop.Started", "fillStyle red", "fillRect [1 2 3 4]"})
}
