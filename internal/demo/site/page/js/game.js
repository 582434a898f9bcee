// Loads the Go program and wraps its bridge: see internal/demo/wasm/bridge.go.

import { load } from '../coopkit.js';
import { keepFile, recallFile } from './fetched.js';
import { meter } from './meter.js';
import { options } from './options.js';
import { keepSave } from './ticket.js';

const FIELDS = 10;
// More than the simulation's limits on entities, and their cues, add up to.
const MAX_ITEMS = 8192;

export async function loadGame({ onProgress, onFallback, onExit }) {
  const { go, config, run } = await load({ onProgress });

  // Most steps run in the kit's ticks, between frames. Every one enters Go here.
  const resume = go._resume.bind(go);
  go._resume = () => meter.time(resume);

  const bridge = await new Promise((onReady, onError) => {
    window.coopdemoPage = {
      profiles: Boolean(config.profiles),
      classic: options.classic,
      crowded: options.bench,
      onReady, onError, onFallback, onSave: keepSave, keepFile, recallFile,
    };
    run().then(() => onExit('The program has exited.'), onExit);
  });
  delete window.coopdemoPage;
  return wrap(bridge, config);
}

function wrap(bridge, config) {
  const looks = JSON.parse(bridge.looks);
  const fields = new Float32Array(MAX_ITEMS * FIELDS);
  const bytes = new Uint8Array(fields.buffer);
  const items = [];
  const check = (fault) => {
    if (fault) throw new Error(fault);
  };

  // Returns the items that fill() packs, which the next call overwrites: see scene.Item.
  const unpack = (fill, now) => {
    items.length = fill(bytes, now);
    for (let i = 0, at = 0; i < items.length; i++) {
      const item = items[i] ??= {};
      item.shape = looks.shapes[fields[at++]];
      item.kind = fields[at++];
      item.flags = fields[at++];
      item.id = fields[at++];
      item.x = fields[at++];
      item.y = fields[at++];
      item.size = fields[at++];
      item.angle = fields[at++];
      item.amount = fields[at++];
      item.extra = fields[at++];
    }
    return items;
  };

  return {
    looks,
    config,
    choose: bridge.choose,
    chooseSlot: bridge.chooseSlot,
    offer: bridge.offer,
    setBots: bridge.setBots,
    setPaused: bridge.setPaused,
    setReady: bridge.setReady,
    setLocked: bridge.setLocked,
    browse: bridge.browse,
    press: bridge.press,
    say: bridge.say,
    point: bridge.point,
    fetch: bridge.fetch,
    joinRun: bridge.joinRun,
    kick: bridge.kick,
    ask: bridge.ask,
    quickPlay: bridge.quickPlay,
    start: bridge.start,
    leave: bridge.leave,
    sit: (request) => JSON.parse(bridge.sit(JSON.stringify(request))),
    setName: (name) => JSON.parse(bridge.setName(name)),
    setPace: (pace) => check(bridge.setPace(pace)),
    setCouch: (players) => check(bridge.setCouch(JSON.stringify(players))),
    answer: (player, offer, option) => check(bridge.answer(player, offer, option)),
    status: () => JSON.parse(bridge.status()),
    update: ([first, ...further]) => {
      further.forEach(({ x, y, dash }, i) => bridge.control(i + 1, x, y, dash));
      return JSON.parse(bridge.update(first.x, first.y, first.dash));
    },
    draw: (now) => unpack(bridge.draw, now),
    profile: bridge.profile,
    replays: bridge.replays,
    drawReplay: () => unpack(bridge.replays.draw),
  };
}
