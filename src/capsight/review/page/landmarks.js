// The first gastric, duodenal and cecal frames, and the transit times between them.

import { frameInView } from "./decisions.js";
import { $, definitions, element } from "./dom.js";
import { go } from "./player.js";
import { save } from "./saving.js";
import { state, watch } from "./state.js";
import { capital, number } from "./words.js";

/** Set a landmark at this frame, or clear it if it is here already. */
export function toggleLandmark(name) {
  const frame = frameInView();
  save("landmark", () => ({ name, frame: state.reading.landmarks[name] === frame ? null : frame }));
}

export function startLandmarks() {
  for (const [name, title] of Object.entries(state.study.landmarks)) {
    const place = element("button", { className: "link", id: `landmark-${name}` });
    const set = element("button", {}, "Set");
    set.dataset.command = name;
    $("landmark-rows").append(element("span", { title }, capital(name)), place, set);
    place.onclick = () => go(state.reading.landmarks[name]);
    watch(["reading"], () => {
      const frame = state.reading.landmarks[name];
      place.disabled = frame === undefined;
      place.textContent = place.disabled ? "not set" : `frame ${number(frame)}`;
    });
  }
  watch(["reading"], () => $("transits").replaceChildren(...definitions(state.reading.transits)));
}
