// Measures what a frame costs: its own work, and all that Go did since the last.

const WINDOW = 300;
const costs = [];
let spent = 0;
let timing = false;

export const meter = {
  // Adds the time of some work to the frame. Calls may nest.
  time(work) {
    if (timing) return work();
    const began = performance.now();
    timing = true;
    try {
      return work();
    } finally {
      timing = false;
      spent += performance.now() - began;
    }
  },

  endFrame() {
    if (costs.push(spent) > WINDOW) costs.shift();
    spent = 0;
  },

  // Drops work that belongs to no frame, such as a hidden tab's.
  discard() {
    spent = 0;
  },

  mean: () => costs.reduce((sum, cost) => sum + cost, 0) / Math.max(costs.length, 1),
  percentile: (share) => [...costs].sort((a, b) => a - b)[Math.floor(costs.length * share)] ?? 0,
};
