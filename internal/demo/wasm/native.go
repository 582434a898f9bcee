//go:build !(js && wasm)

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "This program runs in a browser. To build and serve it: go run ./cmd/coopdemo")
	os.Exit(2)
}
