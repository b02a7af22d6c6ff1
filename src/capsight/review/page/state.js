// All that the page knows. Each part watches the names that it shows, and changes only its own.

export const state = {
  // From the server. The reading is only ever what it found on disk.
  study: null,
  tracks: null, // the numbers of every frame
  reading: null,
  // place.js
  tool: "overview", // or "viewer", "brush" or "search": it decides what a key means
  opened: null, // the finding that every action applies to
  frame: 0, // the frame asked for
  playing: false,
  direction: 1,
  playlist: null, // {name, stops: [{frame, finding}], at}, in place of the frames in order
  // viewer.js
  shown: null, // the frame on the screen
  size: null, // of its picture, if it has one
  stalled: null, // why the next frame cannot be had just now
  // findings.js and filters.js
  filtered: [], // the findings that pass the disease and sensitivity controls
  listed: [], // those, or a search's results
  disease: null,
  threshold: 0, // percent
  // overview.js
  byTime: false,
  stack: null, // the one that is spread out
  // The reader's choices
  speed: 10, // screens a second
  skipRepeats: false,
  fourUp: false,
  outline: true,
  votes: false,
  brush: "paint", // or "erase", or "afresh" for a stroke that replaces the outline
  magnified: 1,
  brightness: 1,
  redContrast: false,
  view: null, // the timeline's {start, length}, in frames
  search: null, // search.js
  viewed: 0, // viewed.js: how many frames have been on the screen
  // saving.js and drafts.js
  queue: [], // edits that the server does not have yet, oldest first
  drafts: {}, // by finding: notes that were typed and are not on disk
  failure: null, // why the first edit in the queue is still waiting
  offline: false,
};

const watchers = [];

export function watch(names, react) {
  watchers.push({ names, react });
  react();
}

export function update(changes) {
  const changed = Object.keys(changes).filter((name) => state[name] !== changes[name]);
  Object.assign(state, changes);
  for (const { names, react } of watchers) {
    if (names.some((name) => changed.includes(name))) react();
  }
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
