// Files: saving one, and choosing a replay or dropping one on the page.

import { saveAs } from '../../coopkit.js';
import { $ } from './dom.js';

export function saveFile(bytes, kind, extension = 'replay') {
  const time = new Date().toLocaleString('sv').replace(/\D+/g, '-'); // That locale writes the year first.
  saveAs(`hollow-king-${kind}-${time}.${extension}`, bytes);
}

// Calls open(file) with a file that is chosen, or dropped while welcome() holds.
export function offerFiles(welcome, open) {
  const picker = $('replay-file');
  $('open-replay').onclick = () => picker.click();
  picker.onchange = () => {
    if (picker.files.length) open(picker.files[0]);
    picker.value = ''; // or the same file could not be chosen twice
  };

  // An unwelcome file is caught too, or the browser would leave a run to show it.
  const onFiles = (type, act) => addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    $('drop').hidden = type !== 'dragover' || !welcome();
    act?.(event.dataTransfer);
  });
  // So would some browsers for a link or a picture that is dragged from another page.
  for (const type of ['dragover', 'drop']) {
    addEventListener(type, (event) => event.target.matches?.('input:read-write') || event.preventDefault());
  }
  onFiles('dragover', (transfer) => { transfer.dropEffect = welcome() ? 'copy' : 'none'; });
  onFiles('dragleave');
  onFiles('drop', ({ files }) => welcome() && files.length && open(files[0]));
}
