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

/** A mask's border as an SVG path, by marching squares. */
export function borderOf(runs, [width, height]) {
  const mask = new Uint8Array(width * height);
  eachRun(runs, (start, stop) => mask.fill(1, start, stop));
  const at = (x, y) => (x >= 0 && x < width && y >= 0 && y < height ? mask[y * width + x] : 0);
  let path = "";
  for (let y = 0; y <= height; y++) {
    for (let x = 0, a = 0, c = 0; x <= width; x++) {
      // The four pixels that meet at (x, y): a and b above it, c and d below.
      const b = at(x, y - 1);
      const d = at(x, y);
      if ((a + b + c + d) % 4) {
        const crossings = [
          a !== b && `${x} ${y - 0.5}`,
          b !== d && `${x + 0.5} ${y}`,
          d !== c && `${x} ${y + 0.5}`,
          c !== a && `${x - 0.5} ${y}`,
        ].filter(Boolean);
        path += crossings.map((point, n) => (n % 2 ? "L" : "M") + point).join("");
      }
      a = b;
      c = d;
    }
  }
  return path;
}
