// Command wasm is the demo game in a browser. It puts a player.Player on the
// browser's network, and hands its methods to the page's js/game.js.
package main
