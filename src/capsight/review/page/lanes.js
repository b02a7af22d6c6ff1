// The timeline's lanes, top to bottom. Where many frames share a pixel, the worst of them shows.
//
// A lane draws with a `sheet`: {pen, width, top, height, rem, x(frame), frames(column)}.

import { state } from "./state.js";
import { timeAt } from "./tracks.js";
import { viewed } from "./viewed.js";
import { capital, number } from "./words.js";

const theme = getComputedStyle(document.documentElement);
const color = (name) => theme.getPropertyValue(`--${name}`);

export const MARK_REM = 0.38; // from a mark's middle to the outside of its line
export const marks = []; // {finding, at}: those that are drawn, the topmost last

const MOST_SCORE_LANES = 7;

/** A lane for each disease. With too many, those that score least share one, unless chosen. */
function scoreLanes() {
  const all = [...state.tracks.scores];
  if (all.length <= MOST_SCORE_LANES) return all;
  const weight = ([disease, scores]) =>
    disease === state.disease ? Infinity : scores.reduce((sum, score) => sum + score * score, 0);
  const ranked = all.map((lane) => [weight(lane), lane]).sort(([a], [b]) => b - a);
  const rest = ranked.slice(MOST_SCORE_LANES - 1).map(([, lane]) => lane);
  const highest = new Uint8Array(state.study.count);
  for (const [, scores] of rest) scores.forEach((s, n) => s > highest[n] && (highest[n] = s));
  return [...all.filter((lane) => !rest.includes(lane)), [`${rest.length} others`, highest]];
}

export const makeLanes = () => [
  { name: "", rem: 1.2, draw: ruler },
  { name: "Color", rem: 1.5, draw: colorBar },
  { name: "Findings", rem: 1.3, draw: findings, opens: true },
  ...scoreLanes().map(([disease, scores], _, all) => ({
    name: capital(disease),
    rem: all.length > 4 ? 0.95 : 1.25,
    draw: (sheet) => scoreTrack(sheet, scores),
  })),
  { name: "Viewed", rem: 0.95, draw: viewedTrack },
  { name: "Poorly seen", rem: 0.95, draw: (sheet) => stretches(sheet, ["poorly seen"]) },
  { name: "Not read", rem: 0.95, draw: (sheet) => stretches(sheet, ["unreadable", "gap"]) },
];

/** The left edge and width of a run, never too thin to see and never off the sheet's end. */
function extent({ x, rem }, first, last) {
  const wide = Math.max(x(last + 1) - x(first), rem / 5);
  return [
    first >= state.study.count - 1 ? Math.min(x(first), x(state.study.count) - wide) : x(first),
    wide,
  ];
}

function ruler({ pen, x, width, top, height, rem }) {
  const { start, length } = state.view;
  const least = (length * 11 * rem) / width; // frames between ticks
  const power = 10 ** Math.max(Math.floor(Math.log10(least)), 0);
  const every = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  pen.fillStyle = color("faint");
  for (let frame = Math.ceil(start / every) * every; frame < start + length; frame += every) {
    const text = number(frame) + timeAt(frame);
    pen.fillRect(x(frame), top + height * 0.2, 1, height);
    if (x(frame) + pen.measureText(text).width + rem / 3 < width) {
      pen.fillText(text, x(frame) + rem / 3, top + height / 2);
    }
  }
}

function colorBar(sheet) {
  const { pen, x, width, top, height, rem, frames } = sheet;
  for (let column = 0; column < width; column++) {
    const [first, stop] = frames(column);
    const mean = (channel) =>
      channel.subarray(first, stop).reduce((a, b) => a + b, 0) / (stop - first);
    pen.fillStyle = `rgb(${state.tracks.color.map((channel) => Math.round(mean(channel)))})`;
    pen.fillRect(column, top, 1, height);
  }
  let free = -Infinity; // where the last landmark's name ended
  for (const name of Object.keys(state.study.landmarks)) {
    const at = x(state.reading.landmarks[name]);
    if (!(at >= 0 && at <= width)) continue;
    const wide = pen.measureText(capital(name)).width + rem * 0.7;
    const left = Math.min(Math.max(at, free), width - wide);
    free = left + wide;
    pen.fillStyle = color("page");
    pen.fillRect(left, top, wide, height * 0.7);
    pen.fillStyle = color("text");
    pen.fillRect(at, top, rem / 7, height);
    pen.fillText(capital(name), left + rem * 0.4, top + height * 0.37);
  }
}

function findings(sheet) {
  const { pen, x, width, top, height, rem } = sheet;
  const [middle, r] = [top + height / 2, rem * 0.3];
  // Shapes as in the list: a ring is open, a tick accepted and a cross rejected.
  const line = (...points) => points.forEach(([a, b], n) => pen[n ? "lineTo" : "moveTo"](a, b));
  const cross = (at) =>
    [1, -1].forEach((s) => line([at - r, middle - s * r], [at + r, middle + s * r]));
  const tick = (at) => line([at - r, middle], [at - r / 4, middle + r], [at + 1.2 * r, middle - r]);
  const ring = (at) => pen.arc(at, middle, r, 0, 2 * Math.PI);
  const kinds = [
    [["rejected", "dismissed", "wrong"], "faint", cross],
    [["unreviewed", "match"], "open", ring],
    [["accepted", "right"], "accepted", tick],
  ];
  marks.length = 0;
  const inView = state.listed.filter((f) => x(f.first_frame) <= width && x(f.last_frame + 1) >= 0);
  for (const [statuses, ink, shape] of kinds) {
    const ofKind = inView.filter((finding) => statuses.includes(finding.status));
    // One path, so that crowded runs do not add up to a solid bar.
    pen.beginPath();
    for (const { first_frame, last_frame } of ofKind) {
      const [left, wide] = extent(sheet, first_frame, last_frame);
      pen.rect(left, top, wide, height);
    }
    Object.assign(pen, { fillStyle: color(ink), globalAlpha: 0.25 }).fill();
    pen.globalAlpha = 1;
    // Where marks would overlap, the most suspicious stands for the rest.
    const placed = [];
    for (const finding of ofKind) {
      const at = x(finding.key_frame + 0.5);
      if (at < 0 || at > width || placed.some((other) => Math.abs(other - at) < 2 * MARK_REM * rem))
        continue;
      placed.push(at);
      pen.beginPath();
      marks.push({ finding, at: Math.min(Math.max(at, r), width - r) });
      shape(marks.at(-1).at);
      Object.assign(pen, { strokeStyle: color("well"), lineWidth: rem / 3 }).stroke();
      Object.assign(pen, { strokeStyle: color(ink), lineWidth: rem / 8 }).stroke();
    }
  }
}

function scoreTrack({ pen, width, top, height, rem, frames }, scores) {
  const inks = [color("quiet"), color("score")];
  for (let column = 0; column < width; column++) {
    const score = scores.subarray(...frames(column)).reduce((a, b) => Math.max(a, b), 0);
    const tall = (height * score) / 100;
    const counts = score >= state.threshold;
    pen.fillStyle = inks[Number(counts)];
    pen.fillRect(column, top + height - tall, counts ? Math.ceil(rem / 10) : 1, tall);
  }
}

/** The share of each column's frames, so that one viewed frame among many does not pass for all. */
function viewedTrack({ pen, width, top, height, frames }) {
  pen.fillStyle = color("accepted");
  for (let column = 0; column < width; column++) {
    const some = viewed.subarray(...frames(column));
    const tall = Math.ceil((height * some.reduce((sum, one) => sum + one, 0)) / some.length);
    pen.fillRect(column, top + height - tall, 1, tall);
  }
}

function stretches(sheet, kinds) {
  const { pen, width, top, height, rem } = sheet;
  const { count } = state.study;
  const ink = color(kinds.includes("gap") ? "severe" : "faint");
  for (const { kind, first_frame, last_frame } of state.study.stretches) {
    if (!kinds.includes(kind)) continue;
    const [left, wide] = extent(
      sheet,
      Math.min(first_frame, count),
      Math.min(last_frame ?? count, count - 1),
    );
    if (left > width || left + wide < 0) continue;
    pen.fillStyle = ink;
    pen.fillRect(left, top, wide, height);
    if (kind !== "gap") continue;
    const room = pen.measureText("gap").width + rem / 3;
    pen.fillStyle = color("text");
    pen.fillText("gap", left > room ? left - room : left + wide + rem / 3, top + height / 2);
  }
}

export function drawLane(lane, sheet) {
  if (lane.name) {
    sheet.pen.fillStyle = color("well");
    sheet.pen.fillRect(0, sheet.top, sheet.width, sheet.height);
  }
  lane.draw(sheet);
}
