// A finding's note. What was typed stays in the page until the server has it on disk.

import { decide, target } from "./decisions.js";
import { $ } from "./dom.js";
import { current } from "./findings.js";
import { state, update, watch } from "./state.js";

const box = $("note");
const drafts = new Map(); // by the finding's id: {note, note_was}
let owner = null; // the id of the finding whose note is in the box

export function editNote() {
  target();
  box.focus();
}

function draw() {
  owner = current()?.id;
  const text = (drafts.get(owner) ?? current())?.note ?? "";
  if (box.value !== text) box.value = text;
}

function typed() {
  const note_was = drafts.get(owner)?.note_was ?? current().note;
  drafts.set(owner, { note: box.value, note_was });
  update({ drafts: drafts.size });
}

async function send() {
  for (const [id, draft] of [...drafts]) {
    if (!(await decide(id, draft))) continue;
    if (drafts.get(id) === draft) drafts.delete(id);
    else if (drafts.has(id)) drafts.get(id).note_was = draft.note;
  }
  update({ drafts: drafts.size });
  draw();
}

export function startNote() {
  Object.assign(box, {
    maxLength: state.study.longest.note,
    oninput: typed,
    onfocus: () => update({ playing: false }),
    onblur: send,
    onkeydown(event) {
      const done = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
      if (!done || event.isComposing) return;
      event.preventDefault();
      box.blur();
    },
  });
  watch(["selected", "listed"], draw);
}
