// All that the page knows. Each part of the page watches the names that it shows.

export const state = {
  study: null, // the server's overview
  tracks: null, // the numbers of every frame
  reading: null, // the reader's work, only ever as the server found it on disk
  findings: [], // the model's and the reader's, ranked
  filtered: [], // those that pass the disease and sensitivity controls
  listed: [], // those, or a search's results
  suspicious: [], // the frames of a quick read, in order
  disease: null,
  threshold: 0, // percent
  search: null,
  frame: 0, // the frame asked for
  shown: null, // the frame on the screen
  size: null, // of its picture, if it has one
  opened: null, // the id of the reader's place in the list
  selected: null, // the id of the finding at this frame
  playing: false,
  direction: 1,
  quick: false,
  speed: 10, // frames a second
  view: null, // the timeline's {start, length}, in frames
  outline: true,
  votes: false,
  brush: null,
  unsaved: 0, // changes on their way to the disk
  drafts: 0, // notes that were typed and not yet saved
  failure: null, // why the last change was not saved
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
