// Fetching what is needed now, and then what will be needed next.

import { state, watch } from "./state.js";

export class Loader {
  #done = new Map(); // key: {value} or {error}, the least recently wanted first
  #pending = new Set();
  #wanted = [];

  /** `load(key)` fetches one thing, and `arrived()` is called after each. */
  constructor({ load, arrived, keep, release = () => {} }) {
    Object.assign(this, { load, arrived, keep, release });
    watch(["offline"], () => {
      if (state.offline) return;
      for (const [key, { error }] of this.#done) if (error) this.#done.delete(key);
      this.#advance();
    });
  }

  get(key) {
    return this.#done.get(key);
  }

  /** The first key is needed now. The rest are fetched in order, unless plans change first. */
  want(keys) {
    this.#wanted = keys;
    for (const key of keys) {
      const result = this.#done.get(key);
      if (this.#done.delete(key)) this.#done.set(key, result);
    }
    this.#advance();
  }

  #advance() {
    const key = this.#wanted.find((wanted) => !this.#done.has(wanted));
    // One at a time, so that a video is decoded in order. What is needed now may overtake.
    const room = key === this.#wanted[0] ? 2 : 1;
    if (key !== undefined && !this.#pending.has(key) && this.#pending.size < room) this.#fetch(key);
  }

  async #fetch(key) {
    this.#pending.add(key);
    const result = await this.load(key).then(
      (value) => ({ value }),
      (error) => ({ error }),
    );
    this.#pending.delete(key);
    this.#done.set(key, result);
    for (const [oldest, { value }] of this.#done) {
      if (this.#done.size <= this.keep) break;
      this.#done.delete(oldest);
      this.release(value);
    }
    this.#advance();
    this.arrived();
  }
}
