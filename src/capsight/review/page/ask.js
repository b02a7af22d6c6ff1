// One question, answered by typing or by picking from what is offered.

import { $, element } from "./dom.js";
import { clamp, update } from "./state.js";

let offers = []; // [value, remark]
let matching = [];
let place = -1; // the highlighted offer; -1 takes the text as it was typed
let resolve = null;

/** Resolves to the answer, or to null if the reader backs out. */
export function ask(question, { offered = [], longest = 20, hint = "" } = {}) {
  offers = offered;
  $("question").textContent = question;
  $("ask-hint").textContent = hint;
  Object.assign($("answer"), { value: "", maxLength: longest });
  update({ playing: false });
  $("ask").showModal();
  narrow();
  return new Promise((settle) => (resolve = settle));
}

function answer(text) {
  $("answer").blur();
  $("ask").close();
  resolve(text);
}

function narrow() {
  const typed = $("answer").value.trim().toLowerCase();
  matching = offers.filter(([value]) => value.toLowerCase().startsWith(typed));
  highlight(typed && matching.length ? 0 : -1);
}

function highlight(at) {
  place = clamp(at, -1, matching.length - 1);
  const buttons = matching.map(([value, remark = ""], n) => {
    const properties = { type: "button", className: n === place ? "chosen" : "" };
    const onclick = () => answer(value);
    return element("button", { ...properties, onclick }, value, element("small", {}, remark));
  });
  $("offers").replaceChildren(...buttons);
  buttons[place]?.scrollIntoView({ block: "nearest" });
}

export function startAsking() {
  $("answer").oninput = narrow;
  $("answer").onkeydown = (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by || event.isComposing) return;
    event.preventDefault();
    highlight(place + by);
  };
  $("ask").onsubmit = (event) => {
    event.preventDefault();
    answer(matching[place]?.[0] ?? $("answer").value.trim());
  };
  $("ask").oncancel = () => answer(null);
}
