package page

import (
	"math"
	"strconv"
)

// Canvas draws on the page. Colours are those of CSS, such as "#fc0" or "tomato". The zero value draws
// nothing, and at no cost, for the frames that the workbench replays.
type Canvas struct{ pen pen }

// pen is a CanvasRenderingContext2D.
type pen interface {
	call(method string, args ...any)
	set(property string, value any)
}

// Call calls any method of the browser's CanvasRenderingContext2D, with arguments as syscall/js takes them.
func (c Canvas) Call(method string, args ...any) {
	if c.pen != nil {
		c.pen.call(method, args...)
	}
}

// Set sets any of its properties.
func (c Canvas) Set(property string, value any) {
	if c.pen != nil {
		c.pen.set(property, value)
	}
}

// Rect fills a rectangle, from its top left corner.
func (c Canvas) Rect(x, y, width, height float64, color string) {
	if c.pen == nil {
		return
	}
	c.Set("fillStyle", color)
	c.Call("fillRect", x, y, width, height)
}

// Circle fills a circle.
func (c Canvas) Circle(x, y, radius float64, color string) {
	if c.pen == nil {
		return
	}
	c.Set("fillStyle", color)
	c.Call("beginPath")
	c.Call("arc", x, y, max(0, radius), 0, 2*math.Pi)
	c.Call("fill")
}

// Line draws a line of a width.
func (c Canvas) Line(fromX, fromY, toX, toY, width float64, color string) {
	if c.pen == nil {
		return
	}
	c.Set("strokeStyle", color)
	c.Set("lineWidth", width)
	c.Call("beginPath")
	c.Call("moveTo", fromX, fromY)
	c.Call("lineTo", toX, toY)
	c.Call("stroke")
}

// Text writes one line, centred on a point.
func (c Canvas) Text(x, y float64, size int, color, text string) {
	if c.pen == nil {
		return
	}
	c.Set("fillStyle", color)
	c.Set("font", strconv.Itoa(size)+"px system-ui, sans-serif")
	c.Set("textAlign", "center")
	c.Set("textBaseline", "middle")
	c.Call("fillText", text, x, y)
}
