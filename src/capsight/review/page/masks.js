// Masks travel as the lengths of runs of pixels, row by row: outside, inside, outside, ...

export const INK = [90, 240, 255]; // a cyan that the gut never has

function eachRun(runs, visit) {
  let start = 0;
  runs.forEach((length, n) => {
    if (n % 2) visit(start, start + length);
    start += length;
  });
}

/** Draw nested masks on a canvas of the frame's size, each more opaque than the last. */
export function paintMasks(canvas, masks, [width, height]) {
  Object.assign(canvas, { width, height });
  if (!masks.length) return;
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  masks.forEach((runs, n) => {
    const [ink] = new Uint32Array(Uint8Array.of(...INK, (255 * (n + 1)) / masks.length).buffer);
    eachRun(runs, (start, stop) => pixels.fill(ink, start, stop));
  });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
}

export function runsOf(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const runs = [0];
  for (let alpha = 3; alpha < data.length; alpha += 4) {
    if (data[alpha] >= 128 === (runs.length % 2 === 1)) runs.push(0);
    runs[runs.length - 1]++;
  }
  return runs;
}

/** A mask's border as an SVG path of closed loops. */
export function borderOf(runs, [width, height]) {
  const stride = width + 2;
  const next = borderSteps(runs, width, height);
  const point = (half) =>
    `${(half % (2 * stride)) / 2 - 0.5} ${Math.floor(half / (2 * stride)) / 2 - 0.5}`;
  let path = "";
  for (const start of next.keys()) {
    const loop = [];
    for (let at = start; next.has(at);) {
      loop.push(at);
      at = next.get(at);
      next.delete(loop.at(-1));
    }
    // Without a graphics card, a line through every pixel takes longer to draw than a step may.
    const every = Math.ceil(Math.min(loop.length / 12, height / 150));
    path += `M${loop
      .filter((_, n) => n % every === 0)
      .map(point)
      .join("L")}Z`;
  }
  return path;
}

/** Marching squares: each point of the border and the next, numbered on a grid of half pixels. */
function borderSteps(runs, width, height) {
  const stride = width + 2; // An empty margin closes the loops that touch the frame's edge.
  const mask = new Uint8Array(stride * (height + 2));
  eachRun(runs, (start, stop) => {
    for (let y = Math.floor(start / width); y * width < stop; y++) {
      const shift = stride + 1 + 2 * y;
      mask.fill(1, Math.max(start, y * width) + shift, Math.min(stop, (y + 1) * width) + shift);
    }
  });
  const next = new Map();
  const sides = [1, 2 * stride + 2, 4 * stride + 1, 2 * stride]; // top, right, bottom, left
  for (
    let at = Math.max(mask.indexOf(1) - stride - 1, 0), last = mask.lastIndexOf(1);
    at <= last;
    at++
  ) {
    if ((mask[at] + mask[at + 1] + mask[at + stride] + mask[at + stride + 1]) % 4 === 0) continue;
    const corners = [mask[at], mask[at + 1], mask[at + stride + 1], mask[at + stride]];
    const origin = 4 * stride * Math.floor(at / stride) + 2 * (at % stride);
    for (let enters = 0; enters < 4; enters++) {
      if (corners[enters] || !corners[(enters + 1) % 4]) continue;
      let leaves = enters + 1;
      while (corners[(leaves + 1) % 4]) leaves++;
      next.set(origin + sides[enters], origin + sides[leaves % 4]);
    }
  }
  return next;
}
