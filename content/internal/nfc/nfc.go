//go:build !js

// Package nfc spells a name in Unicode's form C, in which an accented letter has one spelling.
package nfc

import "golang.org/x/text/unicode/norm"

// Of returns a name in that form.
func Of(name string) string { return norm.NFC.String(name) }
