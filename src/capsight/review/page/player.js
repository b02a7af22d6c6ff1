// Moving through the study. No frame is ever skipped to keep up: a lesion may show in just one.

import { Refusal, toast } from "./dom.js";
import { findingAt, isOpen } from "./findings.js";
import { clamp, state, update } from "./state.js";
import { capital, span } from "./words.js";

const SPEEDS = [1, 2, 5, 10, 15, 20, 30, 60];

let due = 0; // when playback moves on
let ticking = 0;

function show(frame, changes) {
  frame = clamp(frame, 0, state.study.count - 1);
  const selected = findingAt(frame)?.id ?? null;
  update({ frame, selected, brush: frame === state.frame ? state.brush : null, ...changes });
}

export const go = (frame) => show(frame, { playing: false });

export const step = (frames) =>
  show(state.frame + frames, { playing: false, direction: Math.sign(frames) });

export const open = ({ id, key_frame }) =>
  show(key_frame, { playing: false, direction: 1, brush: null, opened: id, selected: id });

/** The list before and after the reader's place, which a filter or a new label may have hidden. */
function aroundOpened() {
  const all = state.search?.results ?? state.findings;
  const place = all.findIndex((f) => f.id === state.opened);
  const listed = new Set(state.listed);
  const parts = [all.slice(0, Math.max(place, 0)), all.slice(place + 1)];
  return parts.map((part) => part.filter((finding) => listed.has(finding)));
}

export function openBeside(direction) {
  const [before, after] = aroundOpened();
  const finding = direction > 0 ? after[0] : before.at(-1);
  if (!finding) throw new Refusal("The list ends here.");
  open(finding);
}

export function openNextToReview() {
  const [, after] = aroundOpened();
  // A search ranks its results anew after each mark, so its best is always at the top.
  const finding = [...(state.search ? [] : after), ...state.listed].find(isOpen);
  if (!finding) throw new Refusal("Everything in the list has been reviewed.");
  open(finding);
}

export function goToStretch(direction) {
  const { stretches, count } = state.study;
  const start = (stretch) => Math.min(stretch.first_frame, count - 1);
  const beyond = stretches.filter((stretch) => direction * (start(stretch) - state.frame) > 0);
  const stretch = beyond.at(direction > 0 ? 0 : -1);
  if (!stretch) {
    throw new Refusal(`No unseen stretch starts ${direction > 0 ? "after" : "before"} this frame.`);
  }
  go(start(stretch));
  const extent = stretch.last_frame === null ? "from here to the end" : span(stretch);
  toast(`${capital(stretch.kind)}: ${extent}`);
}

/** The frames that come next, in the direction and the manner of playing. */
export function upcoming(count) {
  const { frame, direction, suspicious, study } = state;
  const offsets = Array.from({ length: count }, (_, n) => n * direction);
  if (!(state.playing && state.quick)) {
    return offsets.map((n) => frame + direction + n).filter((f) => f >= 0 && f < study.count);
  }
  const place =
    direction > 0
      ? suspicious.findIndex((f) => f > frame)
      : suspicious.findLastIndex((f) => f < frame);
  return place < 0 ? [] : offsets.map((n) => suspicious[place + n]).filter((f) => f !== undefined);
}

export function play(direction) {
  if (state.playing && (direction > 0 || state.direction < 0)) return update({ playing: false });
  update({ playing: true, direction, brush: null });
  due = performance.now();
  cancelAnimationFrame(ticking);
  ticking = requestAnimationFrame(tick);
}

export function toggleQuickRead() {
  if (state.quick) return update({ quick: false, playing: false });
  const { suspicious } = state;
  if (!suspicious.length) throw new Refusal("No suspicious frames pass the filter.");
  go(suspicious[0]);
  update({ quick: true });
  play(1);
  due += 1000 / state.speed;
}

export function changeSpeed(by) {
  update({ speed: SPEEDS[clamp(SPEEDS.indexOf(state.speed) + by, 0, SPEEDS.length - 1)] });
}

function tick(now) {
  if (!state.playing) return;
  ticking = requestAnimationFrame(tick);
  if (now < due || state.shown !== state.frame) return;
  const [next] = upcoming(1);
  if (next === undefined || state.offline) {
    if (state.quick && next === undefined) toast("The quick read is over.");
    return update({ playing: false, quick: false });
  }
  // After a wait, the clock starts afresh, so that the next frames do not flash by.
  const interval = 1000 / state.speed;
  due = Math.max(due + interval, now + interval / 2);
  show(next);
}
