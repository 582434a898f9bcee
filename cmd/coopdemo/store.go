//go:build !js

package main

import "github.com/coopkit/coopkit/coop/profile/bolt"

var openStore = bolt.OpenStore
