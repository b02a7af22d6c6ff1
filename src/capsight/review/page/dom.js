// Building the page. Text is only ever set as text, so nothing a reader types becomes markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const press = (button, pressed) => button.setAttribute("aria-pressed", Boolean(pressed));

export const definitions = (pairs) =>
  pairs.flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]);

/** A passing remark over the frame. */
export function toast(message) {
  $("toast").textContent = message;
  for (const earlier of $("toast").getAnimations()) earlier.cancel();
  $("toast").animate({ opacity: [1, 1, 0], offset: [0, 0.9, 1] }, 2000 + 40 * message.length);
}

/** Something that the reader cannot do just now. Its message says why. */
export class Refusal extends Error {}
