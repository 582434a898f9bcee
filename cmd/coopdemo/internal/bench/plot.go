package bench

import (
	"bytes"
	"fmt"
	"html"
)

// panel is a bar chart of one figure.
type panel struct {
	title, format string
	value         func(Figures) float64
}

var panels = []panel{
	{"Speed (more is better)", "%.0f%%", func(f Figures) float64 { return 100 * f.Speed }},
	{"Late steps", "%.1f%%", func(f Figures) float64 { return 100 * f.LateSteps }},
	{"Input latency", "%.0f ms", func(f Figures) float64 { return f.InputLatencyMs }},
	{"A guest sends", "%.0f kbit/s", func(f Figures) float64 { return f.GuestKbps }},
}

// These two differ in lightness too, for those who cannot tell the hues apart.
var colours = map[Preset]string{Classic: "#e69f00", Resilient: "#0060a8"}

const (
	ink = "#1f2328"

	margin       = 20
	legendHeight = 64
	panelWidth   = 420
	titleHeight  = 28
	labelWidth   = 205
	longestBar   = 190
	barHeight    = 16
	groupHeight  = 46
)

// Plot draws results as an SVG image, which brings its own background so that
// it reads the same on light and dark pages.
func Plot(results []Result) []byte {
	groups := byLink(results)
	panelHeight := titleHeight + len(groups)*groupHeight + margin/2
	width, height := 2*panelWidth+2*margin, legendHeight+2*panelHeight

	var c canvas
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" `+
		`role="img" font-family="sans-serif" font-size="12" fill="%[3]s">`+"\n", width, height, ink)
	fmt.Fprintln(&c, `<title>Classic and resilient lockstep on bad links</title>`)
	fmt.Fprintf(&c, `<rect width="%d" height="%d" rx="8" fill="#fff"/>`+"\n", width, height)
	c.legend()
	for i, p := range panels {
		c.panel(p, groups, margin+i%2*panelWidth, legendHeight+i/2*panelHeight)
	}
	fmt.Fprintln(&c, `</svg>`)
	return c.Bytes()
}

type canvas struct{ bytes.Buffer }

func (c *canvas) legend() {
	x := margin
	for _, preset := range []Preset{Classic, Resilient} {
		c.rect(x, margin, barHeight, barHeight, colours[preset])
		c.text(x+barHeight+6, margin+12, "", string(preset))
		x += 100
	}
	c.target(x, margin)
	c.text(x+10, margin+12, "", "target for resilient")
}

func (c *canvas) panel(p panel, groups [][]Result, x, y int) {
	c.text(x, y+12, ` font-size="14" font-weight="bold"`, p.title)
	most := 1.0
	for _, group := range groups {
		for _, r := range group {
			most = max(most, p.value(r.Figures), p.value(r.Link.Target))
		}
	}
	length := func(f Figures) int { return max(1, int(p.value(f)/most*longestBar+0.5)) }

	for i, group := range groups {
		link, left, top := group[0].Link, x+labelWidth, y+titleHeight+i*groupHeight
		c.text(x, top+12, ` font-weight="bold"`, link.Name)
		c.text(x, top+28, ` font-size="10" fill="#59636e"`, link.conditions())
		for _, r := range group {
			c.text(left-6, top+12, ` text-anchor="end"`, fmt.Sprintf(p.format, p.value(r.Figures)))
			c.rect(left, top, length(r.Figures), barHeight, colours[r.Preset])
			if r.Preset == Resilient {
				c.target(left+length(link.Target), top)
			}
			top += barHeight + 2
		}
	}
}

// target is edged in white, to show where it lies on a bar.
func (c *canvas) target(x, y int) {
	c.rect(x-2, y, 4, barHeight, "#fff")
	c.rect(x-1, y-1, 2, barHeight+2, ink)
}

func (c *canvas) rect(x, y, width, height int, colour string) {
	fmt.Fprintf(c, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", x, y, width, height, colour)
}

func (c *canvas) text(x, y int, attributes, text string) {
	fmt.Fprintf(c, `<text x="%d" y="%d"%s>%s</text>`+"\n", x, y, attributes, html.EscapeString(text))
}
