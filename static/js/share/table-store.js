/** Keeps tables in this browser, by id, since an address cannot or must not hold them. */

const STORE = "tables";
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function open() {
  const request = indexedDB.open("descent-lab");
  request.onupgradeneeded = () =>
    request.result.createObjectStore(STORE).createIndex("time", "time");
  const opened = await resultOf(request);
  const store = opened.transaction(STORE, "readwrite").objectStore(STORE);
  const old = IDBKeyRange.upperBound(Date.now() - KEPT_MS);
  for (const id of await resultOf(store.index("time").getAllKeys(old))) store.delete(id);
  return opened;
}

/** Rejects where the browser forbids storage, or has no more.
 * @template T @param {(store: IDBObjectStore) => IDBRequest<T>} action @returns {Promise<T>} */
async function transact(action) {
  database ??= open();
  const transaction = (await database).transaction(STORE, "readwrite");
  const request = action(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {string} id @param {object} record */
export const store = (id, record) =>
  transact((all) => all.put({ ...record, time: Date.now() }, id));

/** @param {string} id @returns {Promise<any>} */
export const fetchStored = (id) => transact((all) => all.get(id)).catch(() => undefined);

/** @param {string} id */
export const erase = (id) => transact((all) => all.delete(id)).catch(() => undefined);

/** Clears out what has not been used for a week. */
export const eraseOld = () => transact((all) => all.count()).catch(() => undefined);
