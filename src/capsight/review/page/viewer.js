// The large frame, its neighbors, and what the model said of it.
// Frames are painted only as the screen refreshes, one at a time, and their time starts then.
import { address, Outage, request } from "./api.js";
import { $, element } from "./dom.js";
import { holds } from "./findings.js";
import { Loader } from "./loader.js";
import { go } from "./place.js";
import { interval, moveOn, panes, screens, upcoming } from "./player.js";
import { state, update, watch } from "./state.js";
import { timeAt, UNREADABLE } from "./tracks.js";
import { markViewed } from "./viewed.js";
import { anyOf, number } from "./words.js";

const NEIGHBORS = [-3, -2, -1, 0, 1, 2, 3];
const AHEAD = 8; // screens fetched before they are due
const KEPT = 80; // decoded frames, of some 1.3 MB each
const MOST_NAMED = 7; // diseases under a normal frame
const JITTER_MS = 3; // of the screen's refreshes

function cell(onclick) {
  const [canvas, caption] = [element("canvas", { width: 1, height: 1 }), element("span")];
  return { canvas, caption, button: element("button", { onclick, tabIndex: -1 }, canvas, caption) };
}

const neighbors = NEIGHBORS.map((offset) => cell(() => go(state.frame + offset)));
const quarters = [0, 1, 2, 3].map((n) => cell(() => single(onScreen[n].frame)));
let pictures;
let onScreen = []; // {frame, result} for each pane
let paintedAt = 0;
let requested = false;

function single(frame) {
  update({ fourUp: false });
  go(frame);
}

function fetchPictures() {
  const { frame, playing, study, tool } = state;
  const around = playing || panes() > 1 ? [] : NEIGHBORS.map((offset) => frame + offset);
  const ahead = upcoming(AHEAD * panes());
  const frames = [...screens()[0], ...ahead.slice(0, 3), ...around, ...ahead];
  pictures.want(tool === "overview" ? [frame] : frames.filter((f) => f >= 0 && f < study.count));
  requestRefresh();
}

function requestRefresh() {
  if (!requested) requestAnimationFrame(refresh);
  requested = true;
}

const resultsOf = (frames) => frames.map((frame) => ({ frame, result: pictures.get(frame) }));
const outageIn = (wanted) => wanted.find(({ result }) => result?.error instanceof Outage);
const arrived = (wanted) => wanted.every(({ result }) => result);
const isPainted = (wanted) =>
  wanted.length === onScreen.length &&
  wanted.every(({ result }, n) => result === onScreen[n].result);

function refresh(now) {
  requested = false;
  if (state.tool === "overview") {
    onScreen = [];
    return update({ shown: null, stalled: null });
  }
  let [wanted, next] = screens().map(resultsOf);
  const outage = state.playing && outageIn([...wanted, ...next]);
  update({ stalled: outage ? outage.result.error.message : null });
  const due = now - paintedAt >= interval() - JITTER_MS;
  if (state.playing && due && !outage && isPainted(wanted) && arrived(next)) {
    paintedAt = now; // A playlist may hold one frame for two turns.
    moveOn();
    wanted = resultsOf(screens()[0]);
  }
  $("stage").classList.toggle("waiting", !arrived(wanted));
  if (arrived(wanted) && !isPainted(wanted)) {
    paint(wanted);
    paintedAt = now;
  }
  if (state.playing) requestRefresh();
  else neighbors.forEach(paintNeighbor);
}

function fill(canvas, bitmap, [width, height] = [bitmap.width, bitmap.height]) {
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  canvas.getContext("2d", { alpha: false }).drawImage(bitmap, 0, 0, width, height);
}

function paint(wanted) {
  onScreen = wanted;
  const [{ frame, result }] = wanted;
  const four = panes() > 1;
  const bitmap = four ? null : result.value;
  $("quarters").hidden = !four;
  $("picture").hidden = !bitmap;
  $("no-picture").hidden = four || !result.error;
  $("no-picture").textContent = result.error?.message ?? "";
  if (bitmap) fill($("picture"), bitmap);
  if (four) quarters.forEach((quarter, n) => paintQuarter(quarter, wanted[n]));
  markViewed(wanted.filter((pane) => pane.result.value).map((pane) => pane.frame));
  describe(frame);
  $("stage").dataset.frame = frame;
  update({ shown: frame, size: bitmap ? [bitmap.width, bitmap.height] : null });
}

function paintQuarter({ button, canvas, caption }, pane) {
  button.disabled = !pane;
  canvas.hidden = !pane?.result.value;
  if (!canvas.hidden) fill(canvas, pane.result.value);
  caption.textContent = pane ? (pane.result.error?.message ?? number(pane.frame)) : "";
}

function paintNeighbor(neighbor, n) {
  const frame = state.frame + NEIGHBORS[n];
  neighbor.button.classList.toggle("inside", Boolean(state.opened && holds(state.opened, frame)));
  neighbor.button.disabled = frame < 0 || frame >= state.study.count;
  const bitmap = pictures.get(frame)?.value;
  if (bitmap === neighbor.painted) return;
  neighbor.painted = bitmap;
  neighbor.canvas.style.visibility = bitmap ? "" : "hidden";
  if (!bitmap) return;
  const scale = (innerHeight * devicePixelRatio) / 9 / Math.max(bitmap.width, bitmap.height);
  fill(
    neighbor.canvas,
    bitmap,
    [bitmap.width, bitmap.height].map((s) => Math.ceil(s * scale)),
  );
}

function describe(frame) {
  const { study, tracks } = state;
  $("position").textContent = `Frame ${number(frame)}${timeAt(frame)}`;
  const label = tracks.label[frame];
  const { diseases } = study;
  const many = diseases.length > MOST_NAMED;
  const none = many ? `none of its ${diseases.length} diseases` : `no ${anyOf(diseases)}`;
  const said = diseases[label - 1] ?? none;
  const probability = (tracks.abnormality[frame] / 100).toFixed(2);
  $("verdict").textContent = $("verdict").title =
    label === UNREADABLE
      ? "Unreadable: damaged, or no gut in view. Not judged."
      : `Model: ${said}\nAbnormality ${probability} · ${tracks.visibility[frame]}% of the wall seen`;
}

export function startViewer() {
  pictures = new Loader({
    // One at a time, so that a video is decoded in order.
    load: async (frame) => createImageBitmap(await request(address(`frames/${frame}`), "blob")),
    arrived: requestRefresh,
    keep: KEPT,
    release: (bitmap) => bitmap?.close(),
  });
  NEIGHBORS.forEach((offset, n) => {
    neighbors[n].caption.textContent = offset
      ? `${offset < 0 ? "−" : "+"}${Math.abs(offset)}`
      : "0";
  });
  $("neighbors").append(...neighbors.map(({ button }) => button));
  $("quarters").append(...quarters.map(({ button }) => button));
  const names = ["frame", "playing", "playlist", "tool", "opened", "fourUp", "skipRepeats"];
  watch(names, fetchPictures);
  watch(["tracks"], () => state.shown !== null && describe(state.shown));
  watch(names, () => $("neighbors").classList.toggle("resting", state.playing || panes() > 1));
}
