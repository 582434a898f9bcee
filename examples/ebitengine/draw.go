package main

import (
	"fmt"
	"image/color"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/examples/ebitengine/sparks"
	"github.com/coopkit/coopkit/rules"
)

var (
	night   = color.RGBA{16, 20, 40, 255}
	gold    = color.RGBA{255, 208, 64, 255}
	red     = color.RGBA{255, 72, 72, 255}
	rope    = color.RGBA{200, 220, 255, 255}
	players = []color.RGBA{{64, 160, 255, 255}, {80, 220, 120, 255}, {200, 120, 255, 255}, {64, 224, 224, 255}}
)

// The cell of ebitenutil's font.
const letterWidth, lineHeight = 6, 16

func (a *app) Layout(int, int) (width, height int) { return sparks.Width, sparks.Height }

func (a *app) Draw(screen *ebiten.Image) {
	screen.Fill(night)
	switch a.client.Phase() {
	case coop.PhaseIdle:
		centre(screen, "S P A R K S\n\nSweep the rope over gold. Keep it off red.\n\n"+
			"Enter hosts. To join, type the code first.\n\n> "+string(a.code)+"_\n\n"+a.failure)
	case coop.PhaseOpening:
		centre(screen, "Connecting...")
	case coop.PhaseLobby:
		centre(screen, a.lobbyText())
	case coop.PhaseEnded:
		a.client.View(func(f coop.Frame[sparks.Game]) {
			centre(screen, fmt.Sprintf("Together you scored %d\n\nThe host's Enter plays again. Escape leaves.", f.Confirmed.Score))
		})
	default:
		a.client.View(func(f coop.Frame[sparks.Game]) { a.drawRun(screen, f) })
	}
}

func (a *app) lobbyText() string {
	text := fmt.Sprintf("Room %s\n\n", a.lobby.Code)
	for _, p := range a.lobby.Players {
		text += p.Name + "\n"
	}
	switch {
	case a.lobby.Role == coop.RoleGuest:
		return text + "\nThe host will start."
	case a.lobby.CanStart:
		return text + "\nEnter starts. The arrows move."
	}
	return text + "\nGive a friend the code."
}

// drawRun draws the predicted state, which follows the keys at once, and the confirmed score.
func (a *app) drawRun(screen *ebiten.Image, f coop.Frame[sparks.Game]) {
	g := f.Current
	for from, to := range g.Rope {
		vector.StrokeLine(screen, float32(from.X), float32(from.Y), float32(to.X), float32(to.Y), 2, rope, false)
	}
	for _, spark := range g.Sparks {
		disc(screen, spark.At, 4, sparkColour(spark.Red))
	}
	for _, b := range a.bursts {
		vector.StrokeCircle(screen, float32(b.At.X), float32(b.At.Y), float32(4+b.age), 1, sparkColour(b.Red), false)
	}
	for slot, p := range g.Players {
		if p.Gone {
			continue
		}
		disc(screen, p.At, 8, players[slot])
		if rules.Slot(slot) == f.Local.Slot {
			ebitenutil.DebugPrintAt(screen, "you", int(p.At.X)-3*letterWidth/2, int(p.At.Y)+8)
		}
	}
	seconds := (f.Confirmed.StepsLeft + sparks.StepRate - 1) / sparks.StepRate
	ebitenutil.DebugPrintAt(screen, fmt.Sprintf("Score %d   Time %d", f.Confirmed.Score, seconds), 8, 4)
}

func sparkColour(isRed bool) color.RGBA {
	if isRed {
		return red
	}
	return gold
}

func disc(screen *ebiten.Image, at sparks.Point, radius float32, c color.RGBA) {
	vector.DrawFilledCircle(screen, float32(at.X), float32(at.Y), radius, c, false)
}

// centre prints text in the middle of the screen, and breaks the lines that are too long.
func centre(screen *ebiten.Image, text string) {
	const columns = sparks.Width/letterWidth - 2
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		for len(line) > columns {
			end := strings.LastIndexByte(line[:columns], ' ')
			if end <= 0 {
				end = columns
			}
			lines, line = append(lines, line[:end]), line[end:]
		}
		lines = append(lines, line)
	}
	top := (sparks.Height - len(lines)*lineHeight) / 2
	for i, line := range lines {
		ebitenutil.DebugPrintAt(screen, line, (sparks.Width-len(line)*letterWidth)/2, top+i*lineHeight)
	}
}
