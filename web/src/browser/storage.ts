/** A browser may refuse storage, to a file above all. A choice then lasts until the page is closed. */
export function withStorage<T>(use: (storage: Storage) => T): T | null {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
