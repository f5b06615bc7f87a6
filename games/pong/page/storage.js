// What the browser remembers. Where its storage is blocked or full, values last as long as the page.

class Store {
  #area;
  #values = new Map();

  constructor(area) {
    this.#area = area;
  }

  get(key) {
    return this.#values.has(key) ? this.#values.get(key) : this.#attempt((area) => area.getItem(key));
  }

  /** Null removes the key. */
  set(key, value) {
    this.#values.set(key, value);
    this.#attempt((area) => (value === null ? area.removeItem(key) : area.setItem(key, value)));
  }

  #attempt(use) {
    try {
      return use(window[this.#area]);
    } catch {
      return null;
    }
  }
}

export const preferences = new Store("localStorage");
export const tab = new Store("sessionStorage");
