const go = new Go();
WebAssembly.instantiateStreaming(fetch("game.wasm"), go.importObject)
  .then(({ instance }) => go.run(instance))
  .catch((error) => { document.body.textContent = `The game did not load: ${error.message}`; });
