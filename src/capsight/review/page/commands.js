// Everything that a reader can do, with its keys. Buttons and the list under ? come from here.

import { ask } from "./ask.js";
import { swapEraser, toggleBrush, wipe } from "./brush.js";
import * as decisions from "./decisions.js";
import { $, Refusal } from "./dom.js";
import { changeSensitivity, nextDisease } from "./filters.js";
import { toggleLandmark } from "./landmarks.js";
import { editNote } from "./note.js";
import * as player from "./player.js";
import { offerReport } from "./report.js";
import { findSimilar, leaveSearch, mark, unmark } from "./search.js";
import { state, update } from "./state.js";
import { showWholeStudy, zoom } from "./timeline.js";
import { number } from "./words.js";

const REPEATS = true; // while its key is held

const judge = (status, asMatch) => () => (state.search ? mark(asMatch) : decisions.judge(status));
const toggle = (name) => () => update({ [name]: !state[name] });
const leave = () => (state.brush ? update({ brush: null }) : leaveSearch());

const showDialog = (id) => () => {
  update({ playing: false });
  $(id).showModal();
};

async function jump() {
  const last = state.study.count - 1;
  const typed = (await ask("Go to frame", { hint: `From 0 to ${number(last)}` }))?.replace(
    /[,\s]/g,
    "",
  );
  if (!typed) return;
  if (!/^\d+$/.test(typed) || typed > last) throw new Refusal(`There is no frame ${typed}.`);
  player.go(Number(typed));
}

// name: [keys, what it does, action, whether it repeats]
export const GROUPS = {
  Move: {
    back: [["←"], "One frame back", () => player.step(-1), REPEATS],
    forth: [["→"], "One frame on", () => player.step(1), REPEATS],
    farBack: [["⇧←"], "25 frames back", () => player.step(-25), REPEATS],
    farForth: [["⇧→"], "25 frames on", () => player.step(25), REPEATS],
    start: [["Home"], "First frame", () => player.go(0)],
    end: [["End"], "Last frame", () => player.go(Infinity)],
    jump: [["J"], "Go to a frame by number", jump],
    nextStretch: [["S"], "Next unseen stretch", () => player.goToStretch(1), REPEATS],
    lastStretch: [["⇧S"], "Previous unseen stretch", () => player.goToStretch(-1), REPEATS],
  },
  Play: {
    play: [["Space"], "Play or pause", () => player.play(1)],
    backward: [["⇧Space"], "Play in reverse", () => player.play(-1)],
    faster: [["+", "="], "Faster", () => player.changeSpeed(1)],
    slower: [["-"], "Slower", () => player.changeSpeed(-1)],
    quick: [["Q"], "Quick read: suspicious frames", player.toggleQuickRead],
  },
  Landmarks: {
    gastric: [["G"], "First gastric frame; again clears", () => toggleLandmark("gastric")],
    duodenal: [["D"], "First duodenal frame", () => toggleLandmark("duodenal")],
    cecal: [["C"], "First cecal frame", () => toggleLandmark("cecal")],
  },
  Findings: {
    next: [["↓"], "Next in the list", () => player.openBeside(1), REPEATS],
    previous: [["↑"], "Previous in the list", () => player.openBeside(-1), REPEATS],
    nextOpen: [["Enter"], "Next to review", player.openNextToReview],
    disease: [["Y"], "Filter by the next disease", nextDisease],
    more: [["."], "More sensitive", () => changeSensitivity(1), REPEATS],
    fewer: [[","], "Less sensitive", () => changeSensitivity(-1), REPEATS],
    similar: [["F"], "Find more like this outline", findSimilar],
  },
  Decide: {
    accept: [["A"], "Accept; in a search, right", judge("accepted", "right")],
    reject: [["R"], "Reject; in a search, wrong", judge("rejected", "wrong")],
    relabel: [["L"], "Relabel and accept", decisions.relabel],
    add: [["M"], "Add a missed finding here", decisions.add],
    normal: [["X"], "Mark this frame normal", decisions.markNormal],
    withdraw: [
      ["Delete"],
      "Clear the decision, or the paint",
      () => (state.brush ? wipe() : decisions.withdraw()),
    ],
    undo: [["U", "Ctrl+Z"], "Undo", () => (state.search ? unmark() : decisions.undoLast())],
  },
  Describe: {
    P0: [["0"], "Saurin P0: no bleeding potential", () => decisions.setGrade("P0")],
    P1: [["1"], "Saurin P1: uncertain potential", () => decisions.setGrade("P1")],
    P2: [["2"], "Saurin P2: high potential", () => decisions.setGrade("P2")],
    term: [["T"], "Term", decisions.setTerm],
    note: [["N"], "Note; Enter saves it", editNote],
    first: [["["], "The finding starts here", () => decisions.setFrame("first_frame")],
    last: [["]"], "The finding ends here", () => decisions.setFrame("last_frame")],
    key: [["K"], "Use this frame in the report", () => decisions.setFrame("key_frame")],
    brush: [["B"], "Correct the outline with a brush", toggleBrush],
    eraser: [["E"], "Swap brush and eraser", swapEraser],
    leave: [["Esc"], "Leave the brush or the search", leave],
  },
  See: {
    outline: [["O"], "Show or hide the outline", toggle("outline")],
    votes: [["V"], "Regions of the color models", toggle("votes")],
    zoomIn: [["Z"], "Zoom the timeline in", () => zoom(3), REPEATS],
    zoomOut: [["⇧Z"], "Zoom it out", () => zoom(1 / 3), REPEATS],
    whole: [["W"], "The whole study", showWholeStudy],
    model: [["I"], "The model and its limits", showDialog("model")],
    report: [["P"], "Report", offerReport],
    help: [["?"], "These keys", showDialog("help")],
  },
};
