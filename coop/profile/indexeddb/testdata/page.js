// The page of this package's tests. With ?player it works a profile in their place.
const query = new URLSearchParams(location.search);
window.page = { player: query.has("player") };

const replaced = [];

function replace(object, property, descriptor) {
  replaced.push([object, property, Object.getOwnPropertyDescriptor(object, property)]);
  Object.defineProperty(object, property, { ...descriptor, configurable: true });
}

function restore() {
  for (const [object, property, descriptor] of replaced.splice(0)) {
    if (descriptor) Object.defineProperty(object, property, descriptor);
    else delete object[property];
  }
}

// A page that came by plain HTTP from another machine has no Web Locks and no storage manager.
if (query.has("plain")) {
  for (const property of ["locks", "storage"]) replace(Navigator.prototype, property, { value: undefined });
}

function bytes(text) {
  return new TextEncoder().encode(text);
}

function wait(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function change(name, edit) {
  const db = await wait(indexedDB.open(name));
  const tx = db.transaction("rows", "readwrite");
  edit(tx.objectStore("rows"));
  await new Promise((resolve) => (tx.oncomplete = resolve));
  db.close();
}

// All that a database holds, as text.
async function dump(name) {
  const db = await wait(indexedDB.open(name));
  const all = [db.version];
  for (const store of db.objectStoreNames) {
    const rows = db.transaction(store).objectStore(store);
    all.push(store, await Promise.all([wait(rows.getAllKeys()), wait(rows.getAll())]));
  }
  db.close();
  return JSON.stringify(all, (_, v) => (v instanceof ArrayBuffer || v instanceof Uint8Array ? new Uint8Array(v).join() : v));
}

window.go = new Go();
// An example's output goes through a file, and a page has none.
go.argv = ["test", "-test.v", "-test.skip=Example"];
go.exit = (code) => {
  // Go's runtime may leave its own timer set, which throws when it fires.
  go._scheduledTimeouts.forEach((timer) => clearTimeout(timer));
  page.exit = code;
};
WebAssembly.instantiateStreaming(fetch("test.wasm"), go.importObject).then(({ instance }) => go.run(instance));
