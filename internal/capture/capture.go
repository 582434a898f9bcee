// Package capture keeps what a program or a logger writes, for a test to read meanwhile.
package capture

import (
	"strings"
	"sync"
)

// Text is a writer that can be read while it is written. Its zero value is ready for use.
type Text struct {
	mu      sync.Mutex
	written strings.Builder
}

// Write never fails.
func (t *Text) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.written.Write(data)
}

// String is all that was written so far.
func (t *Text) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.written.String()
}

// Len is the number of bytes written so far.
func (t *Text) Len() int { return len(t.String()) }

// Lines leaves out a line that is not yet whole.
func (t *Text) Lines() []string {
	lines := strings.Split(t.String(), "\n")
	return lines[:len(lines)-1]
}
