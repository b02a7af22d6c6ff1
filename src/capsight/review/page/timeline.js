// The whole study in one strip, which zooms down to single frames.

import { $, element } from "./dom.js";
import { drawLane, makeLanes, MARK_REM, marks } from "./lanes.js";
import { go, open } from "./place.js";
import { clamp, state, update, watch } from "./state.js";

const FEWEST_FRAMES = 20; // in view, at full zoom
const LANE_GAP_REM = 0.15; // as in viewer.css
const SNAP_REM = 0.6; // a click this near to the middle of a mark opens its finding

const area = $("track-area");
const remPixels = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
let lanes;
let requested = false;

function look(start, length) {
  const { count } = state.study;
  update({ view: { start: clamp(start, 0, count - length), length } });
}

/** Zoom in by a factor, keeping one frame where it is. */
export function zoom(factor, pivot = state.frame + 0.5) {
  const { view, study } = state;
  const length = Math.min(Math.max(view.length / factor, FEWEST_FRAMES), study.count);
  look(pivot - ((pivot - view.start) * length) / view.length, length);
}

export const showWholeStudy = () => look(0, state.study.count);

function draw() {
  requested = false;
  if (!area.clientWidth) return;
  const canvas = $("tracks");
  const width = (canvas.width = Math.round(area.clientWidth * devicePixelRatio));
  canvas.height = Math.round(area.clientHeight * devicePixelRatio);
  const rem = remPixels() * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.font = `${0.8 * rem}px ${getComputedStyle(area).fontFamily}`;
  pen.textBaseline = "middle";
  const { start, length } = state.view;
  const x = (frame) => ((frame - start) / length) * width;
  const frameAt = (column) => Math.floor(start + (column / width) * length);
  const frames = (column) => {
    const first = Math.min(frameAt(column), state.study.count - 1);
    return [
      first,
      column === width - 1 ? Math.ceil(start + length) : Math.max(frameAt(column + 1), first + 1),
    ];
  };
  let top = 0;
  for (const lane of lanes) {
    const height = Math.round(lane.rem * rem);
    drawLane(lane, { pen, width, top: Math.round(top), height, rem, x, frames });
    top += (lane.rem + LANE_GAP_REM) * rem;
  }
}

function redraw() {
  if (!requested) requestAnimationFrame(draw);
  requested = true;
}

function placePlayhead() {
  const { start, length } = state.view;
  $("playhead").style.left = `${(100 * (state.frame - start)) / length}%`;
  $("playhead").style.width = `${100 / length}%`;
}

function followFrame() {
  const { start, length } = state.view;
  if (state.frame + 1 <= start || state.frame >= start + length)
    look(state.frame - length / 2, length);
}

function frameUnder({ clientX }) {
  const { left, width } = area.getBoundingClientRect();
  return state.view.start + clamp((clientX - left) / width, 0, 0.99999) * state.view.length;
}

function findingUnder(event) {
  const names = [...$("track-names").children];
  const lane =
    lanes[names.findIndex((name) => event.clientY < name.getBoundingClientRect().bottom)];
  const at = (event.clientX - area.getBoundingClientRect().left) * devicePixelRatio;
  const away = (mark) => Math.abs(mark.at - at) / devicePixelRatio / remPixels();
  // Of the marks that are drawn, the topmost under the pointer, or else the nearest.
  const near = lane?.opens ? marks.filter((mark) => away(mark) <= SNAP_REM) : [];
  const under = near.findLast((mark) => away(mark) <= MARK_REM);
  return (under ?? near.sort((a, b) => away(a) - away(b))[0])?.finding;
}

function pressed(event) {
  const finding = findingUnder(event);
  if (finding) return open(finding);
  area.setPointerCapture(event.pointerId);
  go(Math.floor(frameUnder(event)));
}

function wheeled(event) {
  event.preventDefault();
  const { start, length } = state.view;
  const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (sideways) look(start + ((event.deltaX || event.deltaY) * length) / area.clientWidth, length);
  else zoom(2 ** (-event.deltaY / 200), frameUnder(event));
}

function lay() {
  lanes = makeLanes();
  const names = lanes.map((lane) => {
    const name = element("span", { dir: "auto", title: lane.name }, lane.name);
    name.style.height = name.style.lineHeight = `${lane.rem}rem`;
    return name;
  });
  $("track-names").replaceChildren(...names);
  redraw();
}

export function startTimeline() {
  watch(["tracks", "disease"], lay);
  if (!state.view) showWholeStudy();
  area.onpointerdown = pressed;
  area.onpointermove = (event) => {
    if (area.hasPointerCapture(event.pointerId)) go(Math.floor(frameUnder(event)));
  };
  area.addEventListener("wheel", wheeled, { passive: false });
  new ResizeObserver(redraw).observe(area);
  watch(["view", "listed", "threshold", "viewed"], redraw);
  watch(["frame"], followFrame);
  watch(["frame", "view"], placePlayhead);
}
