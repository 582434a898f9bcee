// Keeps the files that hosts have sent, by hash. The kit checks each as it comes back.

// With this many the cache starts afresh.
const MAX_FILES = 2000;
const NOTHING = new Uint8Array();

const resultOf = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

let opened;

async function files(mode) {
  opened ??= resultOf(Object.assign(indexedDB.open('coopdemo-fetched'), { onupgradeneeded: ({ target }) => target.result.createObjectStore('files') }));
  return (await opened).transaction('files', mode).objectStore('files');
}

// A browser that stores nothing only fetches again.
export const recallFile = (hash) => files('readonly').then((store) => resultOf(store.get(hash))).then((bytes) => bytes ?? NOTHING, () => NOTHING);

export const keepFile = (hash, bytes) => files('readwrite').then(async (store) => {
  if (await resultOf(store.count()) >= MAX_FILES) store.clear();
  store.put(bytes, hash);
}).catch(() => {});
