// Draws a frame of the arena from its list of items.

import { reducedMotion } from '../options.js';
import { drawArrow } from './arrows.js';
import { backdropItems } from './backdrop.js';
import { cueHandlers } from './cues.js';
import { Effects } from './effects.js';
import { drawLight, figurePainters } from './figures.js';
import { drawFloor } from './floor.js';
import { obstacle } from './obstacles.js';
import { Pointers } from './pointers.js';
import { thingPainters } from './things.js';
import { View } from './view.js';

const PAINTERS = { ...figurePainters, ...thingPainters, obstacle };
// How quickly the camera closes on the hero, and the gap at which it jumps.
const FOLLOW_RATE = 9;
const JUMP = 400;
// A longer gap between frames is a tab coming back, and not time to animate.
const MAX_SECONDS = 0.1;
// Cues farther than this beyond the screen are neither seen nor heard.
const EARSHOT = 60;
// A menu is not worth a battery, so its backdrop moves at half the usual rate.
const BACKDROP_MS = 30;

export class Arena {
  pointers = new Pointers();
  #camera = { x: 0, y: 0 };
  #hero = { x: 0, y: 0 };
  #lastFrame = 0;

  constructor(canvas, looks) {
    this.stage = { view: new View(canvas, looks.arenaSize), looks, names: [], time: 0, effects: new Effects() };
  }

  setNames(names) {
    this.stage.names = names;
  }

  reset() {
    this.stage.effects = new Effects();
    this.#camera = { x: Infinity, y: Infinity };
  }

  drawRun(items, now, paused, speed = 1) {
    const { stage } = this;
    const { view, looks, effects } = stage;
    const seconds = this.#advance(now, paused ? 0 : speed);
    const heroes = items.filter(({ shape }) => shape === 'hero' || shape === 'fallen');
    // A couch shares one camera. A spectator has no hero, and follows the first.
    const own = heroes.filter(({ flags }) => flags & looks.flags.own);
    const middle = (axis) => own.reduce((sum, hero) => sum + hero[axis], 0) / own.length;
    this.#follow(own.length ? { x: middle('x'), y: middle('y') } : heroes[0] ?? this.#hero, seconds);
    view.lookAt(this.#camera.x + effects.jolt(), this.#camera.y + effects.jolt());

    drawFloor(view, reducedMotion.matches ? 0 : stage.time);
    for (const hero of heroes) drawLight(stage, hero);
    for (const item of items) {
      const paint = PAINTERS[item.shape];
      if (paint) paint(stage, item);
      else if (view.sees(item.x, item.y, EARSHOT)) cueHandlers[item.shape](stage, item);
    }
    effects.draw(view);
    this.pointers.draw(view);
    const boss = items.filter(({ shape, flags }) => shape === 'enemy' && flags & looks.flags.boss);
    for (const item of [...heroes, ...boss]) drawArrow(stage, item);
  }

  drawBackdrop(now) {
    if (now - this.#lastFrame < BACKDROP_MS) return;
    const { stage } = this;
    const { view, looks } = stage;
    this.#advance(now, reducedMotion.matches ? 0 : 1);
    view.lookAt(looks.arenaSize / 2, looks.arenaSize / 2);
    drawFloor(view, stage.time);
    for (const item of backdropItems(looks, stage.time)) PAINTERS[item.shape](stage, item);
  }

  // Marks a kind of scene.Notice in the arena.
  celebrate(kind) {
    const { effects } = this.stage;
    const { x, y } = this.#hero;
    if (kind === 'boss') effects.shake(16);
    if (kind === 'upgrade') effects.ring(x, y, '#ffffff', 50);
    if (kind === 'level') {
      effects.ring(x, y, '#ffd166', 130, 0.6);
      effects.burst(x, y, '#ffd166', 30, 260);
    }
  }

  // A canvas only notes its calls, and paints later. Reading a pixel makes it
  // paint now, where a meter can see the cost.
  rasterise() {
    this.stage.view.ctx.getImageData(0, 0, 1, 1);
  }

  #advance(now, speed) {
    const seconds = speed * Math.min((now - this.#lastFrame) / 1000, MAX_SECONDS);
    this.#lastFrame = now;
    this.stage.time += seconds;
    this.stage.effects.advance(seconds);
    return seconds;
  }

  #follow({ x, y }, seconds) {
    const camera = this.#camera;
    this.#hero = { x, y };
    if (Math.hypot(x - camera.x, y - camera.y) > JUMP) Object.assign(camera, this.#hero);
    const pull = 1 - Math.exp(-FOLLOW_RATE * seconds);
    camera.x += (x - camera.x) * pull;
    camera.y += (y - camera.y) * pull;
  }
}
