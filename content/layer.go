package content

import "maps"

// With returns a set of the documents and files of both s and over. Where they share a name, that
// of over is taken. Neither is changed, and either may be nil.
func (s *Set) With(over *Set) *Set {
	switch {
	case s == nil:
		return over
	case over == nil:
		return s
	}
	entries := map[string]entry{}
	maps.Copy(entries, s.entries)
	maps.Copy(entries, over.entries)
	return newSet(entries)
}
