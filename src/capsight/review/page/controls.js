// Wiring keys, buttons and the wheel to the commands.

import { resize } from "./brush.js";
import { GROUPS } from "./commands.js";
import { $, element, press, toast } from "./dom.js";
import { step } from "./player.js";
import { state, watch } from "./state.js";

const KEY_NAMES = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  " ": "Space",
  Escape: "Esc",
  Backspace: "Delete",
};
const WHEEL_NOTCH = 50;

const commands = Object.assign({}, ...Object.values(GROUPS));
const byKey = new Map(Object.values(commands).flatMap((c) => c[0].map((key) => [key, c])));
const keycap = (key) => element("kbd", {}, key);

async function run([, , action]) {
  try {
    await action();
  } catch (error) {
    toast(error.message);
    if (error instanceof TypeError) throw error; // a fault of the page's, for the console
  }
}

function keyName({ key, code, shiftKey, ctrlKey, metaKey, altKey }) {
  // On a Cyrillic, Greek or Arabic keyboard, a letter counts by its place.
  if (/^Key/.test(code) && /^[^\x20-\x7e]/.test(key)) key = code.slice(3);
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  if (/^[^A-Z]$/.test(key.toUpperCase()) && key !== " ") {
    // Signs and digits need Shift or AltGr (Ctrl with Alt) on some keyboards.
    return metaKey || (ctrlKey && !altKey) ? null : name;
  }
  if (altKey) return null;
  return (ctrlKey || metaKey ? "Ctrl+" : "") + (shiftKey ? "⇧" : "") + name;
}

function keyPressed(event) {
  const { target, key } = event;
  const theirs =
    document.querySelector("dialog[open]") ||
    target.matches("textarea, input:not([type=range])") ||
    (target.matches("input") && key.startsWith("Arrow")) ||
    (target.matches("button") && ["Enter", " "].includes(key));
  const command = !theirs && byKey.get(keyName(event));
  if (!command) return;
  event.preventDefault();
  const [, , , repeats] = command;
  // A held key waits for each frame to show, and never decides twice.
  if (!event.repeat || (repeats && state.shown === state.frame)) run(command);
}

function wireWheel() {
  let turned = 0;
  const wheeled = (event) => {
    event.preventDefault();
    if (state.brush) return resize(event);
    turned += event.deltaY;
    if (Math.abs(turned) < WHEEL_NOTCH) return;
    if (state.shown === state.frame) step(Math.sign(turned));
    turned = 0;
  };
  $("stage").addEventListener("wheel", wheeled, { passive: false });
}

function listKeys() {
  for (const [title, group] of Object.entries(GROUPS)) {
    const rows = Object.values(group).flatMap(([[key], does]) => [
      element("dt", {}, keycap(key)),
      element("dd", {}, does),
    ]);
    $("keys").append(element("section", {}, element("h3", {}, title), element("dl", {}, ...rows)));
  }
}

function showModes() {
  const { playing, direction, speed, quick, outline, votes, brush } = state;
  $("play-word").textContent = playing ? "Pause" : "Play";
  $("speed").textContent = `${speed} fps`;
  press($("backward"), playing && direction < 0);
  press($("quick"), quick);
  press($("show-outline"), outline);
  press($("show-votes"), votes);
  press($("brush"), brush);
}

export function startControls() {
  for (const button of document.querySelectorAll("[data-command]")) {
    const command = commands[button.dataset.command];
    button.append(keycap(command[0][0]));
    button.title = command[1];
    button.onclick = () => run(command);
  }
  addEventListener("keydown", keyPressed);
  // What was clicked gives the keys back, or Space would press it again instead of playing.
  addEventListener("click", ({ detail }) => {
    const held = document.activeElement;
    if (detail && held.matches("button, [type=range]") && !held.closest("dialog")) held.blur();
  });
  wireWheel();
  listKeys();
  watch(["playing", "direction", "speed", "quick", "outline", "votes", "brush"], showModes);
}
