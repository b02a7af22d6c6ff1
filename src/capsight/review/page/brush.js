// Correcting an outline. Each stroke is saved by itself, and is undone by itself.

import { get } from "./api.js";
import { add, decide, frameInView, target } from "./decisions.js";
import { $, Refusal } from "./dom.js";
import { current, holds } from "./findings.js";
import { INK, paintMasks, runsOf } from "./masks.js";
import { outlineAddress } from "./overlays.js";
import { allSent } from "./saving.js";
import { clamp, state, update, watch } from "./state.js";

const canvas = $("paint");
let share = 0.025; // the brush's radius, as a share of the frame's height
let stroke = null; // the points of the stroke under way

const radius = () => share * canvas.height;
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export async function toggleBrush() {
  if (state.brush) return update({ brush: null });
  const frame = frameInView();
  if (!state.size) throw new Refusal("This frame has no picture to draw on.");
  await allSent();
  const finding = current();
  const inLesion = finding && finding.label !== "normal" && holds(finding, frame);
  if (!inLesion && !(await add())) return;
  const id = target();
  const earlier = outlineAddress(current(), frame);
  const { masks } = earlier ? await get(earlier) : { masks: [] };
  if (state.frame !== frame) return;
  paintMasks(canvas, masks, state.size);
  update({ brush: { id, frame, erasing: false } });
}

function brush() {
  if (!state.brush) throw new Refusal("Press B to take up the brush first.");
  return state.brush;
}

export const swapEraser = () => update({ brush: { ...brush(), erasing: !brush().erasing } });

export function wipe() {
  canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
  saveOutline();
}

function saveOutline() {
  const { id, frame } = brush();
  decide(id, { outline: { frame, runs: runsOf(canvas) } });
}

function pointAt({ clientX, clientY }) {
  return new DOMPoint(clientX, clientY).matrixTransform($("drawing").getScreenCTM().inverse());
}

function trace(points) {
  const pen = canvas.getContext("2d");
  pen.beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
  return pen;
}

function begin(event) {
  if (!state.brush) return;
  $("stage").setPointerCapture(event.pointerId);
  const erasing = state.brush.erasing !== (event.button === 2 || event.shiftKey);
  Object.assign(canvas.getContext("2d"), {
    globalCompositeOperation: erasing ? "destination-out" : "source-over",
    strokeStyle: `rgb(${INK})`,
    fillStyle: `rgb(${INK})`,
    lineWidth: 2 * radius(),
    lineCap: "round",
  });
  const point = pointAt(event);
  stroke = [point];
  trace([point, { x: point.x + 0.01, y: point.y }]).stroke();
}

function move(event) {
  if (!state.brush) return;
  const point = pointAt(event);
  const nib = { cx: point.x, cy: point.y, r: radius() };
  for (const [name, value] of Object.entries(nib)) $("nib").setAttribute(name, value);
  if (!stroke) return;
  stroke.push(point);
  trace(stroke.slice(-2)).stroke();
}

function end() {
  if (stroke && state.brush) {
    if (distance(stroke[0], stroke.at(-1)) < 3 * radius()) trace(stroke).fill();
    saveOutline();
  }
  stroke = null;
}

export function resize(event) {
  share = clamp(share * (event.deltaY < 0 ? 1.2 : 1 / 1.2), 0.004, 0.12);
  move(event);
}

export function startBrush() {
  Object.assign($("stage"), {
    onpointerdown: begin,
    onpointermove: move,
    onpointerup: end,
    onpointercancel: end,
    oncontextmenu: () => !state.brush,
  });
  watch(["brush"], () => {
    canvas.hidden = !state.brush;
    $("stage").classList.toggle("painting", Boolean(state.brush));
  });
}
