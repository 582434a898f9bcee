package player

import (
	"fmt"
	"reflect"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

// ViewerNews is a frame of a replay. Company and HUD come only when they change.
type ViewerNews struct {
	Playback Playback `json:"playback"`
	// Cut says that the picture has jumped, so that what lingers of the last must go.
	Cut     bool           `json:"cut,omitempty"`
	Company *Company       `json:"company,omitempty"`
	HUD     *scene.HUD     `json:"hud,omitempty"`
	Notices []scene.Notice `json:"notices,omitempty"`
	// Reports are the file's desyncs. They come with the first frame.
	Reports []string `json:"reports,omitempty"`
	// Failure ends the viewing, and comes alone.
	Failure *scene.Failure `json:"failure,omitempty"`
}

// Playback is what the controls of a replay show.
type Playback struct {
	First rules.Step `json:"first"`
	Last  rules.Step `json:"last"`
	// Step is where the replay is, or where it is seeking.
	Step     rules.Step `json:"step"`
	StepRate int        `json:"stepRate"`
	// Hash is the last that was checked.
	Hash    string  `json:"hash"`
	Speed   float64 `json:"speed"`
	Paused  bool    `json:"paused"`
	Seeking bool    `json:"seeking"`
	Ended   bool    `json:"ended"`
	// Remark says why the picture stands still, and Faulty that it is an error.
	Remark string `json:"remark"`
	Faulty bool   `json:"faulty"`
}

// told is what a viewer has said already.
type told struct {
	reports bool
	company Company
	hud     scene.HUD
}

// Update plays up to a time on the screen's clock. It returns the news, and the
// frame's things and cues, which are valid until the next call.
func (v *Viewer) Update(now time.Duration) (news ViewerNews, list scene.List) {
	// A file's snapshot may hold a state that no run could reach.
	defer func() {
		if value := recover(); value != nil {
			err := fmt.Errorf("%w: its state cannot be drawn: %v", replay.ErrDamaged, value)
			news, list = ViewerNews{Failure: new(scene.ExplainReplay(err))}, nil
		}
	}()
	news.Notices = v.advance(now)
	news.Playback, news.Cut, v.cut = v.playback(), v.cut, false

	g, local := v.reel.State(), v.local()
	if company := (Company{Slot: local.Slot, Names: local.Names}); !reflect.DeepEqual(company, v.told.company) {
		v.told.company, news.Company = company, &company
	}
	if hud := scene.HUDOf(g, local.Slot); news.Cut || !reflect.DeepEqual(hud, v.told.hud) {
		v.told.hud, news.HUD = hud, &hud
	}
	if !v.told.reports {
		v.told.reports = true
		for i := range v.file.Reports {
			news.Reports = append(news.Reports, v.file.Reports[i].String())
		}
	}

	frame := coop.Frame[demo.Game]{Previous: &v.previous, Current: g, Confirmed: g, Alpha: v.alpha, Step: v.reel.Step(), Local: local}
	v.list = v.cues.Append(scene.AppendThings(v.list[:0], frame), g, local.Slot)
	return news, v.list
}

func (v *Viewer) local() rules.Local { return rules.Local{Slot: v.slot(), Names: v.reel.Names()} }

func (v *Viewer) playback() Playback {
	p := Playback{
		First: v.file.First, Last: v.file.Last, Step: v.reel.Step(), StepRate: demo.StepRate, Hash: v.reel.Hash().String(),
		Speed: v.speed, Paused: v.paused, Seeking: v.seeking, Ended: v.ended, Faulty: v.fault != nil,
	}
	switch g := v.reel.State(); {
	case p.Seeking:
		p.Step, p.Remark = v.target, "Seeking…"
	case p.Faulty:
		failure := scene.ExplainReplay(v.fault)
		p.Remark = failure.Title + ": " + failure.Detail
	case p.Ended:
		p.Remark = scene.EndOfReplay(v.file, g)
	case g.Paused:
		p.Remark = "The players paused here."
	}
	return p
}

// appendNotices words the last step's events as the followed hero's player saw them.
func (v *Viewer) appendNotices(notices []scene.Notice) []scene.Notice {
	for _, e := range v.reel.Events() {
		local := v.local()
		if e, seen := v.game.LocalEvent(e, local); seen {
			if notice, ok := scene.NoticeOf(e, local.Slot); ok {
				notices = append(notices, notice)
			}
		}
	}
	return notices
}
