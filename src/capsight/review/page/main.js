// Load the study, then start each part of the page.

import { get, request } from "./api.js";
import { startAsking } from "./ask.js";
import { startBrush } from "./brush.js";
import { startControls } from "./controls.js";
import { startDecisions } from "./decisions.js";
import { $ } from "./dom.js";
import { startFilters } from "./filters.js";
import { isOpen, startFindings } from "./findings.js";
import { startInspector } from "./inspector.js";
import { startLandmarks } from "./landmarks.js";
import { startList } from "./list.js";
import { startNote } from "./note.js";
import { startNotices } from "./notices.js";
import { startOverlays } from "./overlays.js";
import { open } from "./player.js";
import { startReport } from "./report.js";
import { startSaving } from "./saving.js";
import { startSearch } from "./search.js";
import { state, update } from "./state.js";
import { startTimeline } from "./timeline.js";
import { readTracks } from "./tracks.js";
import { startViewer } from "./viewer.js";

try {
  // First and alone, because it makes the server take up any newer scan.
  const study = await get("study");
  const [numbers, reading] = await Promise.all([
    request("tracks").then((response) => response.arrayBuffer()),
    get("reading"),
  ]);
  update({ study, reading, tracks: readTracks(numbers, study) });
  startFindings();
  startFilters();
  // A reading that was interrupted goes on where it stopped.
  const first = state.listed.find(isOpen) ?? state.listed[0];
  if (first) open(first);
  startViewer();
  startOverlays();
  startNotices();
  startSaving();
  startSearch();
  startTimeline();
  startList();
  startInspector();
  startNote();
  startLandmarks();
  startDecisions();
  startBrush();
  startAsking();
  startReport();
  startControls();
  document.body.classList.add("ready");
} catch (error) {
  $("trouble").hidden = false;
  $("trouble").textContent = `The study cannot be shown. ${error.message}`;
  throw error;
}
