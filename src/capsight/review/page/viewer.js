// The large frame, its neighbors, and what the model said of it.

import { request } from "./api.js";
import { $, element } from "./dom.js";
import { current, holds } from "./findings.js";
import { Loader } from "./loader.js";
import { go, upcoming } from "./player.js";
import { state, update, watch } from "./state.js";
import { UNREADABLE } from "./tracks.js";
import { anyOf, clock, number } from "./words.js";

const NEIGHBORS = [-3, -2, -1, 0, 1, 2, 3];
const AHEAD = 8; // frames fetched before they are due
const KEPT = 80; // decoded frames, of some 1.3 MB each

const cells = NEIGHBORS.map((offset) => {
  const canvas = element("canvas", { width: 1, height: 1 });
  const caption = offset ? `${offset < 0 ? "−" : "+"}${Math.abs(offset)}` : "0";
  const onclick = () => go(state.frame + offset);
  const button = element("button", { onclick, tabIndex: -1 }, canvas, element("span", {}, caption));
  return { offset, canvas, button, drawn: null };
});
let pictures;
let painted; // the loader's result that is on the stage

function fetchPictures() {
  const { frame, playing, study } = state;
  const around = playing ? [] : NEIGHBORS.map((offset) => frame + offset);
  const ahead = upcoming(AHEAD);
  const frames = [frame, ...ahead.slice(0, 3), ...around, ...ahead];
  pictures.want(frames.filter((f) => f >= 0 && f < study.count));
  draw();
}

function draw() {
  const result = pictures.get(state.frame);
  $("stage").classList.toggle("waiting", !result);
  if (result && result !== painted) drawFrame(result);
  if (!state.playing) cells.forEach(drawNeighbor);
}

function drawFrame(result) {
  const { value: bitmap, error } = (painted = result);
  const canvas = $("picture");
  canvas.hidden = !bitmap;
  $("no-picture").hidden = !error;
  $("no-picture").textContent = error?.message ?? "";
  if (bitmap) {
    if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
    if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
    canvas.getContext("2d", { alpha: false }).drawImage(bitmap, 0, 0);
  }
  $("stage").dataset.frame = state.frame;
  describe(state.frame);
  update({ shown: state.frame, size: bitmap ? [bitmap.width, bitmap.height] : null });
}

function drawNeighbor(cell) {
  const frame = state.frame + cell.offset;
  const finding = current();
  cell.button.classList.toggle("inside", Boolean(finding && holds(finding, frame)));
  cell.button.disabled = frame < 0 || frame >= state.study.count;
  const bitmap = pictures.get(frame)?.value;
  if (bitmap === cell.drawn) return;
  cell.drawn = bitmap;
  const side = Math.round((innerHeight * devicePixelRatio) / 9);
  if (cell.canvas.width !== side) cell.canvas.width = cell.canvas.height = side;
  const pen = cell.canvas.getContext("2d");
  pen.clearRect(0, 0, side, side);
  if (!bitmap) return;
  const scale = side / Math.max(bitmap.width, bitmap.height);
  const [width, height] = [bitmap.width * scale, bitmap.height * scale];
  pen.drawImage(bitmap, (side - width) / 2, (side - height) / 2, width, height);
}

function describe(frame) {
  const { study, tracks } = state;
  const time = Number.isNaN(tracks.time[frame]) ? "" : ` · ${clock(tracks.time[frame])}`;
  $("position").textContent = `Frame ${number(frame)}${time}`;
  const label = tracks.label[frame];
  const disease = study.diseases[label - 1];
  const verdict = disease ?? `no ${anyOf(study.diseases)}`;
  const chance = (tracks.abnormality[frame] / 100).toFixed(2);
  $("verdict").textContent = $("verdict").title =
    label === UNREADABLE
      ? "Unreadable: damaged, or no gut in view. Not judged."
      : `Model: ${verdict}\nAbnormality ${chance} · ${tracks.visibility[frame]}% of the wall seen`;
}

export function startViewer() {
  pictures = new Loader({
    load: async (frame) => createImageBitmap(await (await request(`frames/${frame}`)).blob()),
    arrived: draw,
    keep: KEPT,
    release: (bitmap) => bitmap?.close(),
  });
  $("neighbors").append(...cells.map((cell) => cell.button));
  watch(["frame", "playing", "selected", "listed"], fetchPictures);
  watch(["playing"], () => $("neighbors").classList.toggle("resting", state.playing));
}
