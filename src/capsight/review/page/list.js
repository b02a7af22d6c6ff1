// The ranked thumbnails. Only the rows in view exist, since a study can have thousands.

import { $, element } from "./dom.js";
import { open } from "./player.js";
import { state, watch } from "./state.js";
import { anyOf, capital, span, STATUS, statusOf, titleOf } from "./words.js";

const ROW_REM = 5.25; // as in panels.css
const SPARE_ROWS = 2;

const rows = new Map(); // by id

const rowHeight = () => ROW_REM * parseFloat(getComputedStyle(document.documentElement).fontSize);

function makeRow() {
  const parts = {
    picture: element("img", { alt: "" }),
    label: element("b", { dir: "auto" }),
    score: element("span", { className: "score" }),
    frames: element("span", { className: "frames" }),
    status: element("span"),
  };
  const button = element("button", { tabIndex: -1 }, ...Object.values(parts));
  return { ...parts, button, item: element("li", {}, button) };
}

function fill(row, finding, place) {
  const status = statusOf(finding);
  const thumbnail = `frames/${finding.key_frame}/thumbnail`;
  if (row.picture.getAttribute("src") !== thumbnail) row.picture.src = thumbnail;
  row.label.textContent = titleOf(finding);
  row.score.textContent = (finding.score ?? finding.proposal?.score)?.toFixed(2) ?? "added";
  row.frames.textContent = capital(span(finding));
  row.status.textContent = [STATUS[status], finding.grade].filter(Boolean).join(" · ");
  row.status.className = `status ${status}`;
  row.item.className = status;
  row.item.style.top = `${place * ROW_REM}rem`;
  row.button.setAttribute("aria-current", finding.id === state.selected);
  row.button.onclick = () => open(finding);
}

function draw() {
  const { scrollTop, clientHeight } = $("list");
  const first = Math.max(Math.floor(scrollTop / rowHeight()) - SPARE_ROWS, 0);
  const stop = Math.ceil((scrollTop + clientHeight) / rowHeight()) + SPARE_ROWS;
  const gone = new Map(rows);
  state.listed.slice(first, stop).forEach((finding, n) => {
    if (!gone.delete(finding.id)) rows.set(finding.id, makeRow());
    const row = rows.get(finding.id);
    fill(row, finding, first + n);
    if ($("rows").children[n] !== row.item) $("rows").insertBefore(row.item, $("rows").children[n]);
  });
  for (const [id, row] of gone) {
    row.item.remove();
    rows.delete(id);
  }
}

function lay() {
  const { listed, search, findings, study } = state;
  $("rows").style.height = `${listed.length * ROW_REM}rem`;
  $("no-rows").hidden = listed.length > 0;
  $("no-rows").textContent =
    search || findings.length
      ? "Nothing to list."
      : `The model found no ${anyOf(study.diseases)}. It looks for nothing else, and it can miss these.`;
}

function revealOpened() {
  const top = state.listed.findIndex((finding) => finding.id === state.opened) * rowHeight();
  const list = $("list");
  if (top < 0) return;
  // The next row shows too, so that the reader sees what is coming.
  list.scrollTop = Math.min(
    top,
    Math.max(list.scrollTop, top + 2 * rowHeight() - list.clientHeight),
  );
}

export function startList() {
  watch(["listed"], lay);
  watch(["opened", "search", "disease"], revealOpened);
  watch(["listed", "selected"], draw);
  $("list").onscroll = draw;
  new ResizeObserver(draw).observe($("list"));
}
