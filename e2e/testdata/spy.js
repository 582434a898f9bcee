// Runs before each page's own scripts, and notes what the page opens.
{
  const made = { peers: [], sockets: [], workers: [] };
  window.spy = {
    made,
    ticks: 0,
    open: () =>
      made.peers.filter((p) => p.signalingState !== "closed").length +
      made.sockets.filter((s) => s.readyState !== WebSocket.CLOSED).length +
      made.workers.filter((w) => !w.terminated).length,
    delayFrames(ms) {
      const request = requestAnimationFrame;
      window.requestAnimationFrame = (frame) => setTimeout(() => request(frame), ms);
    },
  };
  // A page may move while a click is on its way. One that lands beside spy.aim then does nothing.
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    addEventListener(type, (e) => {
      if (!spy.aim || !e.isTrusted) return;
      const judged = type === "pointerdown" || type === "pointerup" && document.querySelector(spy.aim)?.checkVisibility();
      spy.missed ||= Boolean(judged) && !e.target.closest(spy.aim);
      if (!spy.missed) return;
      e.preventDefault();
      e.stopImmediatePropagation();
    }, true);
  }
  window.RTCPeerConnection = class extends RTCPeerConnection {
    constructor(config) {
      super(config);
      made.peers.push(this);
    }
  };
  window.WebSocket = class extends WebSocket {
    constructor(...args) {
      super(...args);
      made.sockets.push(this);
    }
    send(data) {
      spy.sent?.push(new TextDecoder().decode(data));
      super.send(data);
    }
  };
  window.Worker = class extends Worker {
    constructor(url, options) {
      super(url, options);
      this.url = String(url);
      this.addEventListener("message", () => spy.ticks++);
      made.workers.push(this);
    }
    terminate() {
      this.terminated = true;
      super.terminate();
    }
  };
}
