// Sending changes to the disk, in the order in which they were made, and hearing of other tabs'.

import { get, post } from "./api.js";
import { $, Refusal, toast } from "./dom.js";
import { state, update, watch } from "./state.js";

const POLL_MS = 1500;
const OFFLINE =
  "capsight has stopped. All that was shown as saved is on disk. " +
  "To go on, run capsight review again and open its new address.";

let queue = Promise.resolve();

/** Resolves to whether the change is on disk. A function for `content` is called in its turn. */
export function save(path, content) {
  update({ unsaved: state.unsaved + 1 });
  queue = queue.then(async () => {
    try {
      adopt(await post(path, typeof content === "function" ? content() : content));
      update({ failure: null });
      return true;
    } catch (error) {
      if (error instanceof Refusal) toast(error.message);
      else update({ failure: error.message });
      return false;
    } finally {
      update({ unsaved: state.unsaved - 1 });
    }
  });
  return queue;
}

export const allSent = () => queue;

export async function undo() {
  let last;
  const undone = await save("undo", () => {
    last = state.reading.last_change;
    if (!last) throw new Refusal("There is nothing to undo.");
    return { step: last.step };
  });
  if (undone) toast(`Undone: ${last.summary}`);
  return undone ? last.subject : null;
}

function adopt(reading) {
  $("rescanned").hidden = reading.stamp === state.study.stamp;
  if (reading.revision > state.reading.revision) update({ reading });
}

async function poll() {
  // A failure shows as `offline`, or at the next change.
  if (!document.hidden)
    await get(`reading?revision=${state.reading.revision}`).then(adopt, () => {});
  setTimeout(poll, POLL_MS);
}

function show() {
  const { unsaved, drafts, failure, offline, reading } = state;
  const [word, text] = [
    [unsaved, "saving", "Saving…"],
    [failure, "failed", "✕ Not saved"],
    [drafts, "saving", "Note not saved yet: press Enter"],
    [reading.last_change, "saved", `✓ Saved: ${reading.last_change?.summary}`],
    [true, "saved", "No decisions yet"],
  ]
    .find(([applies]) => applies)
    .slice(1);
  $("saved").className = word;
  $("saved").textContent = text;
  $("undo").disabled = !reading.last_change;
  $("trouble").hidden = !(failure || offline);
  $("trouble").textContent = [failure && `Not saved: ${failure}`, offline && OFFLINE]
    .filter(Boolean)
    .join(" ");
}

export function startSaving() {
  watch(["unsaved", "drafts", "failure", "offline", "reading"], show);
  setTimeout(poll, POLL_MS);
  addEventListener("beforeunload", (event) => {
    if (state.unsaved || state.drafts) event.preventDefault();
  });
}
