const query = new URLSearchParams(location.search);
const go = new Go();

window.probe = {
  server: query.get("server"),
  worker: query.get("worker") ?? "",
  turn: query.get("turn") ?? "",
  relayedOnly: query.get("relayedOnly") === "true",
  stepMs: 0,
  steps: 0,
  failure: "",
  // How many JavaScript values Go holds. A js.Func that leaks keeps some.
  held: () => go._ids.size,

  // Resolves to the most steps that ran between two calls, of n that `schedule` arranges.
  async longestTurn(schedule, n) {
    let longest = 0;
    for (let i = 0; i < n; i++) {
      const before = probe.steps;
      await new Promise(schedule);
      longest = Math.max(longest, probe.steps - before);
    }
    return longest;
  },
};

WebAssembly.instantiateStreaming(fetch("game.wasm"), go.importObject).then(({ instance }) => go.run(instance));
