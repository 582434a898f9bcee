// Takes a double click, a double tap or a held Enter as one press. The second would buy
// again, undo a toggle, or hit whichever button the first has brought under the pointer.
// A button inside [data-repeats] counts each press.

const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PIXELS = 30;

export function ignoreRepeats() {
  let lastPressed = null;
  let lastTap = null;

  const guard = (type, isRepeat) => addEventListener(type, (event) => {
    const button = event.target.closest?.('button');
    if (!button) return;
    const meant = button === lastPressed && button.closest('[data-repeats]');
    if (!isRepeat(event) || meant) {
      lastPressed = button;
      return;
    }
    if (event.cancelable) event.preventDefault();
    event.stopPropagation();
  }, { capture: true, passive: false });

  guard('click', (event) => event.detail > 1);
  guard('keydown', (event) => event.key === 'Enter' && event.repeat);
  guard('touchend', ({ timeStamp, changedTouches: [{ clientX, clientY }] }) => {
    const before = lastTap;
    lastTap = { timeStamp, clientX, clientY };
    if (!before || timeStamp - before.timeStamp > DOUBLE_TAP_MS) return false;
    return Math.hypot(clientX - before.clientX, clientY - before.clientY) < DOUBLE_TAP_PIXELS;
  });
}
