// Find more like this: other sightings of an outlined lesion, ranked anew after every mark.

import { post } from "./api.js";
import { decide, frameInView, seenOf, target } from "./decisions.js";
import { $, Refusal, toast } from "./dom.js";
import { current, findingOf, holds } from "./findings.js";
import { open } from "./player.js";
import { allSent, undo } from "./saving.js";
import { state, update, watch } from "./state.js";
import { counted, number } from "./words.js";

let latest = 0; // an answer to any earlier request is dropped

export async function findSimilar() {
  const example = { finding: target(), frame: frameInView() };
  await allSent();
  toast("Searching the study…");
  if (!(await rank({ example, label: findingOf(example.finding).label, marked: [] }))) return;
  const [best] = state.search.results;
  toast(best ? "A marks a result right, and R wrong." : "Nothing else in the study looks like it.");
  if (best) open(best);
}

async function rank(search) {
  const { example, label, marked } = search;
  const turn = ++latest;
  const frames = (status) => marked.filter((m) => m.status === status).map((m) => m.key_frame);
  const matches = await post("similar", {
    ...example,
    right: frames("right"),
    wrong: frames("wrong"),
  });
  if (turn !== latest) return false;
  const fresh = matches
    .filter((match) => !marked.some((m) => holds(m, match.key_frame)))
    .map((match) => ({
      ...match,
      id: `match:${match.key_frame}`,
      status: "match",
      label,
      example,
    }));
  const having = (status) => marked.filter((m) => m.status === status);
  const results = [...having("right"), ...fresh, ...having("wrong")];
  update({ brush: null, search: { ...search, results } });
  return true;
}

/** A right result is saved as an accepted finding. A wrong one only teaches this search. */
export async function mark(status) {
  const match = current();
  if (!match?.example) throw new Refusal("Open one of the search's results first.");
  if (match.status !== "match") throw new Refusal("It is marked already. Press U to undo that.");
  frameInView();
  const step = status === "right" ? await accept(match) : null;
  if (step === false || !state.search) return;
  const others = state.search.marked.filter((m) => m.id !== match.id);
  await remark([...others, { ...match, status, step }]);
}

/** Resolves to the step that undoes it, to null if nothing changed, or to false if it failed. */
async function accept(match) {
  const { label, first_frame, last_frame, key_frame } = match;
  const known = state.findings.find((f) => f.label === label && holds(f, key_frame));
  if (known?.status === "accepted") return null;
  const [id, run] = known
    ? [known.id, {}]
    : [`like:${label}:${key_frame}`, { new_at: key_frame, first_frame, last_frame, label }];
  const saved = await decide(id, { ...run, status: "accepted", seen: seenOf(match) });
  return saved && state.reading.last_change.step;
}

export async function unmark() {
  await allSent();
  const last = state.search?.marked.at(-1);
  if (!last) throw new Refusal("No result is marked. Press Esc to undo earlier work.");
  if (last.step && last.step === state.reading.last_change?.step && !(await undo())) return;
  await remark(state.search.marked.slice(0, -1));
}

/** Show the marks at once; the new ranking follows. */
function remark(marked) {
  const results = state.search.results.map(
    (result) => marked.find((m) => m.id === result.id) ?? { ...result, status: "match" },
  );
  update({ search: { ...state.search, marked, results } });
  return rank(state.search);
}

export function leaveSearch() {
  latest++;
  if (!state.search) return;
  const { finding, frame } = state.search.example;
  update({ search: null });
  open({ id: finding, key_frame: frame });
}

export function startSearch() {
  watch(["search"], () => {
    const { search } = state;
    $("filters").hidden = Boolean(search);
    $("search").hidden = !search;
    if (!search) return;
    $("search-state").textContent =
      `${counted(search.results.length, "sighting")} like the ${search.label} in frame ` +
      `${number(search.example.frame)}. Marking them right or wrong sharpens the list.`;
  });
}
