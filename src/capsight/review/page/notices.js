// What the reader must know of the scan, the recording and the model.

import { post } from "./api.js";
import { $, definitions, element } from "./dom.js";
import { state } from "./state.js";

async function relink(event) {
  event.preventDefault();
  try {
    await post("relink", { path: $("relink").elements.path.value });
    location.reload();
  } catch (error) {
    $("relink-cause").textContent = error.message;
  }
}

export function startNotices() {
  const { name, warnings, source_problem, model } = state.study;
  $("study-name").textContent = name;
  $("banners").append(...warnings.map((text) => element("p", { className: "banner" }, text)));
  $("relink").hidden = !source_problem;
  $("relink-cause").textContent = source_problem;
  $("relink").onsubmit = relink;
  $("reload").onclick = () => location.reload();
  $("model-notes").append(...definitions(model));
}
