// The workbench: follows the server's builds, and plays the session on the latest.

const FRAME_MS = 16; // cooptest.FrameInterval
const MOST_FRAMES_AT_ONCE = 4;
const SHOW_EVERY = 16; // frames
const POLL_MS = 200;

const $ = (id) => document.getElementById(id);
const showText = (id, text) => Object.assign($(id), { hidden: !text }, $(id).textContent === text ? {} : { textContent: text });
const pause = (ms) => new Promise((resolve) => { setTimeout(resolve, ms); });

// Returns the server's status once it has a build, and shows what is wrong meanwhile.
async function nextStatus(crash = '') {
  for (;; await pause(POLL_MS)) {
    const status = await fetch('status.json').then((response) => response.json(), () => null);
    showText('error', status?.error || crash);
    showText('findings', (status?.findings ?? []).join('\n'));
    if (!status) $('status').textContent = 'coopkit dev has stopped.';
    else if (status.building) $('status').textContent = 'Building\u2026';
    else if (status.error) $('status').textContent = 'The game does not compile.';
    if (status?.build) return status;
  }
}

// The kit's script comes with the first build.
const first = await nextStatus();
const [{ saveAs }, { Session }, { Player }, { Tree }] = await Promise.all([import('./coopkit.js'), import('./session.js'), import('./player.js'), import('./tree.js')]);

let session = new Session(), players = [], watched = 0, paused = false, shownAt = 0;
// built names the build that the session runs on, and crash is what has stopped that.
let built = '', crash = '', output = '', note = '';

// Go prints a panic before it exits.
const write = globalThis.fs.writeSync;
globalThis.fs.writeSync = (fd, bytes) => {
  output = (output + new TextDecoder().decode(bytes)).slice(-8000);
  return write(fd, bytes);
};

function fail(error) {
  const panic = output.search(/^(panic|fatal error): /m);
  crash = panic >= 0 ? output.slice(panic) : error?.message ?? 'The game has exited.';
  note = 'The game has stopped. Save a fix, and it goes on from here.';
  session.stop();
}

function guarded(work) {
  try {
    if (session.bench) work();
  } catch (error) {
    fail(error);
  }
}

const tree = new Tree($('tree'), () => guarded(showTree));
const act = (action) => guarded(() => session.do(action));

function showTree() {
  $('tree-title').textContent = `State of player ${watched + 1}`;
  tree.show(JSON.parse(session.bench.tree(watched, tree.open)));
}

function show() {
  const seconds = (session.frame - shownAt) * FRAME_MS / 1000;
  shownAt = session.frame;
  JSON.parse(session.bench.statuses()).forEach((status, i) => players[i].show(status, seconds, () => session.bench.report(i)));
  showTree();
}

function addPlayer() {
  const index = players.length;
  session.do({ kind: 'add' });
  const player = new Player(index, { act, onFocus: () => { watched = index; } });
  players.push(player);
  player.attach(session.bench);
  session.do(player.link());
}

function playFrame(drawn) {
  for (const player of players) {
    const input = player.readInput(session.frame);
    if (input !== player.input) session.do({ kind: 'input', player: player.index, input });
    player.input = input;
  }
  session.play(drawn ? players.map(({ pen }) => pen) : []);
  if (session.frame % SHOW_EVERY === 0) show();
}

let playedTo = 0;
requestAnimationFrame(function next(now) {
  requestAnimationFrame(next);
  // A machine that cannot keep up plays more slowly, and no player sees a stall.
  playedTo = Math.max(playedTo, now - MOST_FRAMES_AT_ONCE * FRAME_MS);
  for (; playedTo + FRAME_MS <= now; playedTo += FRAME_MS) {
    if (!paused) guarded(() => playFrame(playedTo + 2 * FRAME_MS > now));
  }
});

async function rebuild(status) {
  const began = performance.now(), mine = session;
  [built, crash, output] = [status.build, '', ''];
  await mine.rebuild(status.version, {
    onProgress: (share) => { $('status').textContent = `Replaying\u2026 ${Math.round(100 * share)}%`; },
    onCrash: fail,
  });
  if (mine !== session) return mine.stop(); // It has been started over meanwhile.
  players.forEach((player) => player.attach(session.bench));
  note = session.frame ? `Replayed ${(session.frame * FRAME_MS / 1000).toFixed(0)} s in ${((performance.now() - began) / 1000).toFixed(1)} s.` : 'Click a screen to play as that player.';
  if (players.length === 0) {
    for (let i = 0; i < status.players; i++) addPlayer();
    players[0].screen.focus();
  }
  playFrame(true); // so that a paused game shows the new code too
  return show();
}

const buttons = {
  pause() {
    paused = !paused;
    $('pause').textContent = paused ? 'Go on' : 'Pause';
    guarded(show);
  },
  add: () => guarded(addPlayer),
  again: () => act({ kind: 'again' }),
  'kill-host': () => players.filter(({ status }) => status?.hosts).forEach(({ index }) => act({ kind: 'kill', player: index })),
  recording: () => guarded(() => saveAs('run.replay', session.bench.recording(watched))),
  restart() {
    session.stop();
    players.forEach((player) => player.remove());
    [session, players, watched, shownAt, built] = [new Session(), [], 0, 0, ''];
  },
};
for (const [id, press] of Object.entries(buttons)) {
  $(id).onclick = () => {
    press();
    players[watched]?.screen.focus({ preventScroll: true });
  };
}

for (let status = first; ; status = await pause(POLL_MS).then(() => nextStatus(crash))) {
  if (status.build !== built) await rebuild(status).catch(fail);
  if (!status.building && !status.error) $('status').textContent = note;
}
