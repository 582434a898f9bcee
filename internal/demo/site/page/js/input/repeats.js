// Takes a double click, a double tap or a held Enter as one press. The second would buy
// again, undo a toggle, or hit whichever button the first has brought under the pointer.
// A button inside [data-repeats] counts each press.

import { currentScreen } from '../ui/screens.js';

// How soon and how near a second tap comes. On a new screen it is taken for one more readily,
// since nobody has aimed at a button that was not there.
const DOUBLE_TAP = { ms: 400, pixels: 30 };
const DOUBLE_TAP_ACROSS_SCREENS = { ms: 700, pixels: 60 };

export function ignoreRepeats() {
  let lastPressed = null;
  let lastTap = null;

  const guard = (type, isRepeat) => addEventListener(type, (event) => {
    const repeated = isRepeat(event);
    const button = event.target.closest?.('button');
    if (!button) return;
    const meant = button === lastPressed && button.closest('[data-repeats]');
    if (!repeated || meant) {
      lastPressed = button;
      return;
    }
    if (event.cancelable) event.preventDefault();
    event.stopPropagation();
  }, { capture: true, passive: false });

  // A busy page cannot cancel the touch, so its click is stopped too.
  guard('click', (event) => event.detail > 1 || (event.pointerType === 'touch' && lastTap?.repeated));
  guard('keydown', (event) => event.key === 'Enter' && event.repeat);
  guard('touchend', ({ timeStamp, changedTouches: [{ clientX, clientY }] }) => {
    const before = lastTap;
    const { ms, pixels } = before?.screen === currentScreen() ? DOUBLE_TAP : DOUBLE_TAP_ACROSS_SCREENS;
    const repeated = timeStamp - before?.timeStamp <= ms && Math.hypot(clientX - before.clientX, clientY - before.clientY) < pixels;
    lastTap = { timeStamp, clientX, clientY, screen: currentScreen(), repeated };
    return repeated;
  });
}
