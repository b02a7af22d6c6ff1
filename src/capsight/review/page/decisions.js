// What a reader can decide. The page shows a decision only once the server has it on disk.

import { ask } from "./ask.js";
import { Refusal } from "./dom.js";
import { current, findingOf, holds } from "./findings.js";
import { go, open } from "./player.js";
import { save, undo } from "./saving.js";
import { state, update, watch } from "./state.js";

const LOOK_MS = 400; // a frame that stood still this long was looked at
const NAMING_HINT = "Type a new name or the start of one, then Enter. ↑ keeps just what you typed.";

const looked = new Set();
let arriving = null; // the id of a finding that was added, until it is on disk

/** The frame on the screen, which is the only one that a key may decide on. */
export function frameInView() {
  update({ playing: false });
  if (state.shown !== state.frame) throw new Refusal("The frame has not loaded yet.");
  return state.frame;
}

/** The id of the finding to change. */
export function target() {
  if (state.search) throw new Refusal("Press Esc to leave the search first.");
  const id = arriving ?? current()?.id;
  if (!id) throw new Refusal("No finding is open here. Press M to add one.");
  update({ playing: false });
  return id;
}

export const decide = (id, changes) => save("decide", { id, ...changes });

export function seenOf(run) {
  const frames = [...looked, ...(state.size ? [state.shown] : [])];
  return run ? frames.filter((frame) => holds(run, frame)) : [];
}

export function judge(status) {
  const id = target();
  frameInView();
  decide(id, { status, seen: seenOf(findingOf(id)) });
}

export function setGrade(grade) {
  const id = target();
  // The same key again takes the grade away.
  save("decide", () => ({ id, grade: findingOf(id)?.grade === grade ? "" : grade }));
}

export async function setTerm() {
  const id = target();
  const { terms, longest } = state.study;
  const offered = Object.entries(terms).flatMap(([kind, names]) => names.map((n) => [n, kind]));
  const hint = `${NAMING_HINT} An empty answer clears the term.`;
  const term = await ask("Term", { offered, longest: longest.term, hint });
  if (term !== null) decide(id, { term });
}

function askDisease(question) {
  const { diseases, longest } = state.study;
  const names = new Set([...diseases, ...state.findings.map((finding) => finding.label)]);
  names.delete("normal");
  const offered = [...names].map((name) => [name]);
  return ask(question, { offered, longest: longest.label, hint: NAMING_HINT });
}

export async function relabel() {
  const id = target();
  const seen = seenOf(findingOf(id));
  const label = await askDisease("Accept this finding as");
  if (label?.toLowerCase() === "normal") decide(id, { status: "rejected", seen });
  else if (label) decide(id, { label, status: "accepted", seen });
}

/** Resolves to whether a finding was added. */
export async function add() {
  if (state.search) throw new Refusal("Press Esc to leave the search first.");
  const frame = frameInView();
  const label = await askDisease("What does this frame show?");
  return Boolean(label) && create(crypto.randomUUID(), frame, { label, status: "accepted" });
}

export function markNormal() {
  const frame = frameInView();
  const lesion = state.findings.find((f) => f.status !== "rejected" && holds(f, frame));
  if (lesion)
    throw new Refusal(`This frame is in a finding of ${lesion.label}. Reject that first.`);
  if (!state.size) throw new Refusal("A frame without a picture cannot be marked normal.");
  create(`normal:${frame}`, frame, { label: "normal", status: "rejected" });
}

async function create(id, frame, changes) {
  arriving = id;
  const saved = await decide(id, { new_at: frame, seen: [frame], ...changes });
  arriving = null;
  if (saved && state.frame === frame) update({ opened: id, selected: id });
  return saved;
}

/** Make this frame a finding's first, last or key frame. Its end may be far from its start. */
export async function setFrame(which) {
  const id = current() || !findingOf(state.opened) || state.search ? target() : state.opened;
  const frame = frameInView();
  if ((await decide(id, { [which]: frame })) && state.frame === frame) update({ selected: id });
}

export const withdraw = () => save("withdraw", { id: target() });

export async function undoLast() {
  update({ brush: null });
  const finding = findingOf(await undo());
  if (finding && finding !== current()) open(finding);
  else go(state.frame);
}

export function startDecisions() {
  let timer;
  watch(["shown", "playing"], () => {
    clearTimeout(timer);
    const { shown, size, playing } = state;
    if (size && !playing) timer = setTimeout(() => looked.add(shown), LOOK_MS);
  });
}
