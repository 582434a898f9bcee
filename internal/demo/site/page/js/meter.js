// Measures what the latest frames have cost, in milliseconds.

const WINDOW = 300;

class Meter {
  #costs = [];
  #spent = 0;
  #timing = false;

  // Adds the time of some work to the frame. Calls may nest.
  time(work) {
    if (this.#timing) return work();
    const began = performance.now();
    this.#timing = true;
    try {
      return work();
    } finally {
      this.#timing = false;
      this.#spent += performance.now() - began;
    }
  }

  endFrame() {
    if (this.#costs.push(this.#spent) > WINDOW) this.#costs.shift();
    this.discard();
  }

  // Drops work that belongs to no frame, such as a hidden tab's.
  discard() {
    this.#spent = 0;
  }

  mean() {
    return this.#costs.reduce((sum, cost) => sum + cost, 0) / Math.max(this.#costs.length, 1);
  }

  percentile(share) {
    return [...this.#costs].sort((a, b) => a - b)[Math.floor(this.#costs.length * share)] ?? 0;
  }
}

// The page's work: a frame's own, and all that Go did since the last.
export const meter = new Meter();
// The browser's work of turning the canvas's calls into pixels, which it gives
// to a GPU if it has one. Only ?bench=1 measures it.
export const rasterMeter = new Meter();
