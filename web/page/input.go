package page

import (
	"slices"
	"strconv"
	"strings"
)

// Key is a key by its place, as a browser's KeyboardEvent.code names it: "KeyW", "ArrowUp", "Space", "Enter".
type Key string

// Pointer is the key of a mouse button or a finger on the canvas.
const Pointer Key = "Pointer"

// Input is the keys and the pointer in one frame.
type Input struct {
	// X and Y are where the pointer last was, in the canvas's units.
	X, Y float64
	// Typed is the text that was typed since the last frame.
	Typed string

	held, pressed []string
}

// Held reports whether any of the keys is down.
func (in Input) Held(keys ...Key) bool { return hasAny(in.held, keys) }

// Pressed reports whether any of the keys has gone down since the last frame.
func (in Input) Pressed(keys ...Key) bool { return hasAny(in.pressed, keys) }

func hasAny(codes []string, keys []Key) bool {
	return slices.ContainsFunc(keys, func(key Key) bool { return slices.Contains(codes, string(key)) })
}

// Stick returns -1, 0 or 1 for each axis, from the arrow keys and from W, A, S and D. Y grows downward.
func (in Input) Stick() (x, y int8) {
	push := func(keys ...Key) int8 {
		if in.Held(keys...) {
			return 1
		}
		return 0
	}
	return push("ArrowRight", "KeyD") - push("ArrowLeft", "KeyA"), push("ArrowDown", "KeyS") - push("ArrowUp", "KeyW")
}

// parseInput reads a line of coopkit.js's watchInput: held|pressed|x|y|typed. Any other is no input.
func parseInput(line string) Input {
	fields := strings.SplitN(line, "|", 5)
	if len(fields) < 5 {
		return Input{}
	}
	list := func(codes string) []string { return strings.FieldsFunc(codes, func(r rune) bool { return r == ',' }) }
	x, _ := strconv.Atoi(fields[2]) // a hidden canvas has no position
	y, _ := strconv.Atoi(fields[3])
	return Input{held: list(fields[0]), pressed: list(fields[1]), X: float64(x), Y: float64(y), Typed: fields[4]}
}
