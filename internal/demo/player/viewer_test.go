package player

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/rules"
)

const frame = time.Second / 50

// audience is a viewer on a screen, and what its last frame brought.
type audience struct {
	*Viewer
	t       *testing.T
	now     time.Duration
	news    ViewerNews
	list    scene.List
	company Company
	notices []scene.Notice
}

func view(t *testing.T, game rules.CoopRules[demo.Game], data []byte) (*Viewer, error) {
	p, err := New(game, coop.Options{})
	require.NoError(t, err)
	return p.View(bytes.NewReader(data))
}

// watch gives each frame the time for 100 steps.
func watch(t *testing.T, game rules.CoopRules[demo.Game], data []byte) *audience {
	v, err := view(t, game, data)
	require.NoError(t, err)
	var now time.Time
	v.clock = func() time.Time {
		now = now.Add(frameBudget / 100)
		return now
	}
	a := &audience{Viewer: v, t: t}
	a.frames(1)
	return a
}

func (a *audience) frames(n int) Playback {
	for range n {
		a.now += frame
		a.news, a.list = a.Update(a.now)
		require.Nil(a.t, a.news.Failure)
		a.notices = append(a.notices, a.news.Notices...)
		if a.news.Company != nil {
			a.company = *a.news.Company
		}
	}
	return a.news.Playback
}

// rest plays until the picture stands still.
func (a *audience) rest() Playback {
	for start := a.now; ; {
		require.Less(a.t, a.now-start, time.Minute)
		if p := a.frames(1); p.Paused && !p.Seeking {
			return p
		}
	}
}

func playAlone(t *testing.T, game rules.CoopRules[demo.Game], steps rules.Step) *page {
	w := newWorld(t)
	p := w.open(game, Request{Name: "Ada", Alone: true, Bot: true, Bots: 1, Steps: steps, StartAtOnce: true})
	w.until("the result", func() bool { return len(p.results) > 0 })
	w.clock.Advance(time.Second)
	return p
}

func lastHash(p *page) string {
	hashes := p.Status().Hashes
	return hashes[len(hashes)-1].Hash
}

func TestAReplayPlaysAtItsSpeedToTheHashOfItsRun(t *testing.T) {
	for _, game := range []demo.Rules{{}, {Classic: true}} {
		p := playAlone(t, game, 600)
		a := watch(t, demo.Rules{}, p.Recording())

		assert.InDelta(t, 60, int(a.frames(50).Step), 1)
		a.SetPaused(true)
		assert.Equal(t, a.frames(1), a.frames(10))
		a.SetPaused(false)
		a.SetSpeed(0.01)
		assert.InDelta(t, 75, int(a.frames(50).Step), 1, "a quarter is the slowest")
		a.SetSpeed(8)
		assert.InDelta(t, 555, int(a.frames(50).Step), 1)

		end := a.rest()
		assert.Equal(t, Playback{
			Last: 600, Step: 600, StepRate: 60, Hash: lastHash(p), Speed: 8, Paused: true, Ended: true, Remark: "The end. Time is up.",
		}, end)
		a.SetPaused(false)
		assert.Zero(t, a.frames(1).Step, "it starts again")
	}
}

func TestASlowReplayMovesBetweenSteps(t *testing.T) {
	a := watch(t, demo.Rules{}, playAlone(t, demo.Rules{}, 300).Recording())
	a.frames(100)
	a.SetSpeed(0.25)
	pictures, from := []scene.List{}, a.frames(1).Step
	for range 20 {
		a.frames(1)
		pictures = append(pictures, slices.Clone(a.list))
	}
	assert.LessOrEqual(t, a.news.Playback.Step-from, rules.Step(7))
	assert.Len(t, slices.CompactFunc(pictures, slices.Equal), 20)
}

func TestASeekIsSpreadOverSilentFrames(t *testing.T) {
	data := playAlone(t, demo.Rules{}, 2400).Recording()
	played := watch(t, demo.Rules{}, data)
	played.SetSpeed(8)
	end := played.rest()
	require.NotEmpty(t, played.notices)

	a := watch(t, demo.Rules{}, data)
	a.Seek(1100)
	frames := 1
	for ; a.frames(1).Seeking; frames++ {
		assert.Equal(t, rules.Step(1100), a.news.Playback.Step)
		assert.False(t, slices.ContainsFunc(a.list, func(item scene.Item) bool { return item.Shape >= scene.Struck }), "a cue")
	}
	assert.InDelta(t, 11, frames, 1)
	assert.Empty(t, a.notices)

	a.SetPaused(true)
	a.Seek(1000)
	a.frames(2)
	a.Seek(30)
	assert.Equal(t, rules.Step(30), a.rest().Step, "the later seek wins")
	a.Seek(9999)
	got := a.rest()
	assert.True(t, got.Ended)
	assert.Equal(t, end.Hash, got.Hash)
}

func TestAReplayFollowsItsRecorderOrAnotherHero(t *testing.T) {
	w := newWorld(t)
	host, guest := w.pair(Request{Name: "Ada", Steps: 60}, demo.Rules{})
	host.Start()
	w.until("the result", func() bool { return len(guest.results) > 0 })
	w.clock.Advance(time.Second)

	a := watch(t, demo.Rules{}, guest.Recording())
	for _, slot := range []rules.Slot{1, 0, 1} {
		assert.Equal(t, Company{Slot: slot, Names: []string{"Ada", "Grace"}}, a.company)
		own := slices.IndexFunc(a.list, func(item scene.Item) bool { return item.Shape == scene.Hero && item.Flags&scene.Own != 0 })
		assert.EqualValues(t, slot, a.list[own].ID)
		a.FollowNext()
		a.frames(1)
	}
}

func TestARecordingThatOutgrowsItsBoundPlaysAsCutOff(t *testing.T) {
	w := newWorld(t)
	p := w.open(demo.Rules{}, Request{Alone: true, Bot: true, StartAtOnce: true})
	p.recorder.Limit = 1000
	w.until("a notice", func() bool {
		return slices.ContainsFunc(p.notices, func(n scene.Notice) bool { return n.Kind == "recording" })
	})
	assert.Nil(t, p.failure)
	assert.LessOrEqual(t, len(p.Recording()), 1000)

	end := watch(t, demo.Rules{}, p.Recording()).rest()
	assert.Positive(t, end.Step)
	assert.Contains(t, end.Remark, "cut off")

	p.Sit(Request{Code: "?"})
	w.until("the failure", func() bool { return p.failure != nil })
	assert.False(t, p.failure.Recorded, "that run was another seat's")
}

// renamed is the demo under another name.
type renamed struct{ demo.Rules }

func (r renamed) Spec() rules.Spec {
	spec := r.Rules.Spec()
	spec.Name = "other"
	return spec
}

func TestAWrongFileSaysWhatIsWrong(t *testing.T) {
	good := playAlone(t, demo.Rules{}, 120).Recording()
	flipped := func(at int) []byte {
		data := bytes.Clone(good)
		data[at] ^= 0x40
		return data
	}
	for title, data := range map[string][]byte{
		"That file is not a replay":        []byte("a shopping list for the week"),
		"That replay is in another format": flipped(bytes.IndexByte(good, tape.Format)),
		"That replay is damaged":           flipped(len(good) - 1),
		"That replay is cut off":           good[:40],
		"That replay is of another game":   playAlone(t, renamed{}, 1).Recording(),

		"That replay is of another version": playAlone(t, CrowdRules{}, 1).Recording(),
	} {
		_, err := view(t, demo.Rules{}, data)
		require.Error(t, err, title)
		assert.Equal(t, title, scene.ExplainReplay(err).Title)
	}
}

// drifting is the demo with a fault in one step.
type drifting struct{ demo.Rules }

func (r drifting) Step(g *demo.Game, in rules.PlayerInputs, out *rules.Events) {
	if r.Rules.Step(g, in, out); in.Step == 70 {
		g.Rand ^= 1
	}
}

func TestAMismatchStopsAtItsStepAndCanBePassed(t *testing.T) {
	p := playAlone(t, demo.Rules{}, 1300)
	a := watch(t, drifting{}, p.Recording())
	a.Seek(500)
	stop := a.rest()
	assert.True(t, stop.Faulty)
	assert.Equal(t, rules.Step(120), stop.Step)
	assert.Contains(t, stop.Remark, "step 120")

	a.SetPaused(false)
	end := a.rest()
	assert.False(t, end.Faulty)
	assert.Equal(t, lastHash(p), end.Hash)
}

func TestADesyncComesWithItsReportAndItsFiles(t *testing.T) {
	w := newWorld(t)
	host, _ := w.pair(Request{}, drifting{})
	host.Start()
	w.until("the failure", func() bool { return host.failure != nil })
	assert.True(t, host.failure.Recorded)
	assert.Contains(t, host.failure.Report, "Rand")

	for _, data := range [][]byte{host.DesyncFile(), host.Recording()} {
		a := watch(t, demo.Rules{}, data)
		assert.Equal(t, []string{host.failure.Report}, a.news.Reports)
		assert.Contains(t, a.rest().Remark, "desync")
	}
}
