// Small synthesised sounds, and the mute.

import { recall, remember } from './options.js';
import { $, onTap } from './ui/dom.js';

const tune = (wave, gap, length, volume, ...pitches) =>
  pitches.map((pitch, i) => [wave, pitch, pitch, length, volume, i * gap]);

// A sound is notes of [wave, first pitch, last pitch, seconds, volume, delay].
const SOUNDS = {
  bolt: [['triangle', 900, 350, 0.07, 0.07]],
  nova: [['sine', 190, 45, 0.4, 0.35], ['sawtooth', 320, 70, 0.2, 0.05]],
  chain: [['sawtooth', 1800, 180, 0.12, 0.05], ['square', 90, 1300, 0.06, 0.03]],
  spat: [['sine', 260, 520, 0.12, 0.06]],
  struck: [['square', 210, 110, 0.035, 0.025]],
  slain: [['triangle', 330, 70, 0.11, 0.14]],
  collected: [['sine', 1050, 1400, 0.07, 0.07]],
  wounded: [['sawtooth', 170, 50, 0.22, 0.2]],
  healed: tune('sine', 0.06, 0.15, 0.1, 660, 880),
  dashed: [['triangle', 180, 900, 0.14, 0.12]],
  level: tune('triangle', 0.07, 0.25, 0.16, 523, 659, 784, 1047),
  upgrade: tune('triangle', 0.06, 0.16, 0.14, 784, 1175),
  wave: tune('triangle', 0.18, 0.6, 0.2, 147, 220),
  boss: tune('sawtooth', 0.35, 0.9, 0.14, 98, 92, 65),
  downed: tune('triangle', 0.13, 0.35, 0.2, 392, 311, 233),
  revived: tune('sine', 0.08, 0.3, 0.18, 392, 523, 784),
  joined: tune('sine', 0.09, 0.2, 0.14, 587, 880),
  won: tune('triangle', 0.14, 0.6, 0.2, 523, 659, 784, 1047, 784, 1047, 1319),
  lost: tune('triangle', 0.28, 0.8, 0.2, 330, 294, 247, 165),
  finished: tune('triangle', 0.16, 0.5, 0.18, 392, 523, 659),
};

// A horde would otherwise make one long buzz.
const MIN_GAP = 0.07;

const lastPlayed = new Map();
let audio = null;
let output = null;
let muted = recall('muted') === 'true';

// Plays the named sound, if there is one. `pitch` scales its notes.
export function play(name, pitch = 1) {
  if (muted || document.hidden || audio?.state !== 'running' || !SOUNDS[name]) return;
  const now = audio.currentTime;
  if (now < lastPlayed.get(name) + MIN_GAP) return;
  lastPlayed.set(name, now);
  for (const [type, from, to, length, volume, delay = 0] of SOUNDS[name]) {
    const start = now + delay;
    const tone = new OscillatorNode(audio, { type });
    const envelope = new GainNode(audio, { gain: 0 });
    tone.frequency.setValueAtTime(from * pitch, start).exponentialRampToValueAtTime(to * pitch, start + length);
    envelope.gain.setValueAtTime(0, start).linearRampToValueAtTime(volume, start + 0.005)
      .exponentialRampToValueAtTime(0.001, start + length);
    tone.connect(envelope).connect(output);
    tone.start(start);
    tone.stop(start + length);
  }
}

export function toggleMute() {
  muted = !muted;
  remember('muted', muted);
  $('mute').setAttribute('aria-pressed', muted);
}

// A browser lets sound begin only after a gesture.
function unlock() {
  if (!window.AudioContext || navigator.userActivation?.isActive === false) return;
  if (!audio) {
    audio = new AudioContext();
    output = new DynamicsCompressorNode(audio);
    output.connect(audio.destination);
  }
  if (audio.state !== 'running') audio.resume().catch(() => { /* The next gesture tries again. */ });
}

addEventListener('pointerup', unlock);
addEventListener('keydown', unlock);
onTap($('mute'), toggleMute);
$('mute').setAttribute('aria-pressed', muted);
