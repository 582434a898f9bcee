package main

import (
	"errors"

	"github.com/coopkit/coopkit/coop/profile/kv"
)

func openFolder(string) (kv.DB, error) {
	return nil, errors.New("a wasm build cannot keep profiles in a folder")
}
