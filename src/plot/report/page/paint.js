
// Paints the graph on a canvas. `dots` has each node's x, y and radius in pixels, the nodes that are in view, the
// canvas's width and height, and `unit`, its pixels for one of the page's.

// Beyond these counts in view, single dots and edges are too slow to paint, and their density is. The numbers here differ
// from those of the figures, since a page must keep up with a slider and can be zoomed.
const MAX_DOTS = 5000;
const MAX_LINES = 6000;
// Up to this many edges in view have arrowheads.
const MAX_ARROWS = 1500;
// Lines fade once their total length is over this many heights of the canvas.
const CROWDED_LENGTH = 64;
// This share of the pixels with lines count as densest, judged by one pixel in so many.
const DENSEST_SHARE = 0.02;
const SAMPLING_STEP = 7;
// Nodes with a value are few if they are under this share of those in view.
const FEW_SHARE = 0.05;
// In a density: a dot's opacity, and for how many plain ones a hollow dot and one of full emphasis count.
const DOT_OPACITY = 0.92;
const WEIGHT_OF_HOLLOW = 0.01;
const WEIGHT_OF_EMPHASIS = 30;
const POSITIVE_EDGES = { colour: [120, 120, 125], opacity: 0.6, width: 1 };
const NEGATIVE_EDGES = { colour: [215, 25, 28], opacity: 0.7, width: 1, dashed: true };
const MARKED_EDGES = { colour: [0, 0, 0], opacity: 0.9, width: 1.8 };

const css = (colour, opacity = 1) => `rgb(${colour.join(" ")} / ${opacity})`;

function blankCanvas({ width, height }) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

/** Paints over a canvas what `fill` writes into transparent pixels. */
function paintPixels(pen, dots, fill) {
  const image = new ImageData(dots.width, dots.height);
  fill(image.data);
  const layer = blankCanvas(dots);
  layer.getContext("2d").putImageData(image, 0, 0);
  pen.drawImage(layer, 0, 0);
}

/** The parts of the `edges` that are in view, as x and y of one end and then of the other, and each one's target. */
function linesInView({ xs, ys, width, height }, edges) {
  const lines = new Float32Array(2 * edges.length);
  const targets = [];
  for (let at = 0; at < edges.length; at += 2) {
    const x = xs[edges[at]];
    const y = ys[edges[at]];
    // A line that is exactly level or upright would divide 0 by 0.
    const dx = xs[edges[at + 1]] - x || 1e-6;
    const dy = ys[edges[at + 1]] - y || 1e-6;
    // The shares of the way at which the line crosses each side of the canvas (Liang and Barsky).
    const left = -x / dx;
    const right = (width - 2 - x) / dx;
    const top = -y / dy;
    const bottom = (height - 2 - y) / dy;
    const enters = Math.max(0, Math.min(left, right), Math.min(top, bottom));
    const leaves = Math.min(1, Math.max(left, right), Math.max(top, bottom));
    if (enters >= leaves) continue;
    const line = 4 * targets.length;
    lines[line] = x + enters * dx;
    lines[line + 1] = y + enters * dy;
    lines[line + 2] = x + leaves * dx;
    lines[line + 3] = y + leaves * dy;
    targets.push(leaves === 1 ? edges[at + 1] : -1);
  }
  return { lines: lines.subarray(0, 4 * targets.length), targets };
}

function paintEdges(pen, dots, edges, look) {
  const { lines, targets } = linesInView(dots, edges);
  if (targets.length > MAX_LINES) return paintPixels(pen, dots, (pixels) => fillWithLines(pixels, dots, lines, look));
  let length = 0;
  for (let at = 0; at < lines.length; at += 4) length += Math.hypot(lines[at + 2] - lines[at], lines[at + 3] - lines[at + 1]);
  const crowding = Math.max(1, Math.sqrt(length / dots.height / CROWDED_LENGTH));
  pen.save();
  pen.strokeStyle = pen.fillStyle = css(look.colour, look.opacity / crowding);
  pen.lineWidth = look.width * Math.min(dots.unit, Math.max(0.6, dots.usualRadius / 3));
  pen.setLineDash(look.dashed ? [4 * dots.unit, 2 * dots.unit] : []);
  targets.forEach((target, index) => {
    const [x0, y0, x1, y1] = lines.subarray(4 * index, 4 * index + 4);
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
    pen.stroke();
    if (graph.directed && target >= 0 && targets.length <= MAX_ARROWS) paintArrow(pen, dots, target, Math.atan2(y1 - y0, x1 - x0));
  });
  pen.restore();
}

function paintArrow(pen, { xs, ys, radii, unit }, target, angle) {
  pen.translate(xs[target], ys[target]);
  pen.rotate(angle);
  pen.beginPath();
  pen.moveTo(-radii[target], 0);
  pen.lineTo(-radii[target] - 8 * unit, 2.6 * unit);
  pen.lineTo(-radii[target] - 8 * unit, -2.6 * unit);
  pen.fill();
  pen.resetTransform();
}

/** Counts the lines on each pixel. Opacity follows the logarithm of the count, up to that of the densest. */
function fillWithLines(pixels, { width, height }, lines, { colour, opacity }) {
  const counts = new Uint32Array(width * height);
  for (let at = 0; at < lines.length; at += 4) {
    const steps = Math.ceil(Math.max(Math.abs(lines[at + 2] - lines[at]), Math.abs(lines[at + 3] - lines[at + 1])));
    const dx = (lines[at + 2] - lines[at]) / steps;
    const dy = (lines[at + 3] - lines[at + 1]) / steps;
    for (let step = 0, x = lines[at], y = lines[at + 1]; step < steps; step++, x += dx, y += dy) counts[(y | 0) * width + (x | 0)]++;
  }
  const sample = counts.filter((count, pixel) => count > 0 && pixel % SAMPLING_STEP === 0).sort();
  const densest = Math.max(2, sample[Math.floor((1 - DENSEST_SHARE) * sample.length)] ?? 0);
  const opacities = Array.from({ length: densest + 1 }, (_, count) => (255 * opacity * Math.log1p(count)) / Math.log1p(densest));
  for (let pixel = 0; pixel < counts.length; pixel++) {
    if (counts[pixel] === 0) continue;
    for (let channel = 0; channel < 3; channel++) pixels[4 * pixel + channel] = colour[channel];
    pixels[4 * pixel + 3] = opacities[Math.min(densest, counts[pixel])];
  }
}

function circle(pen, { xs, ys }, node, radius) {
  pen.beginPath();
  pen.arc(xs[node], ys[node], radius, 0, 2 * Math.PI);
}

function paintNodes(pen, dots, marks) {
  const { colours, emphases } = marks;
  const { radii, unit } = dots;
  // Where few of many nodes have a value, those few are drawn larger.
  const filled = dots.inView.filter((node) => emphases[node] >= 0);
  const areFew = filled.length < FEW_SHARE * dots.inView.length;
  let single = dots.inView;
  if (single.length > MAX_DOTS) {
    paintPixels(pen, dots, (pixels) => fillWithDots(pixels, dots, marks));
    single = areFew ? filled : filled.filter((node) => radii[node] > 4 * unit);
  }
  pen.lineWidth = 0.6 * unit;
  for (const node of single.toSorted((a, b) => emphases[a] - emphases[b] || radii[a] - radii[b])) {
    const isHollow = emphases[node] < 0;
    const radius = areFew && !isHollow ? Math.max(radii[node], 2.5 * unit) : radii[node];
    pen.fillStyle = isHollow ? "#fff" : css(colours[node]);
    pen.strokeStyle = isHollow ? "#bbb" : "#444";
    circle(pen, dots, node, radius);
    pen.fill();
    if (isHollow || radius > 2.4 * unit) pen.stroke();
  }
}

/** Gives each pixel the mean colour of the dots on it, in which those of emphasis count for more. */
function fillWithDots(pixels, { xs, ys, radii, inView, width, height }, { colours, emphases }) {
  const covered = new Float32Array(width * height);
  const weights = new Float32Array(width * height);
  for (const node of inView) {
    const reach = radii[node] + 0.5;
    const emphasis = emphases[node] < 0 ? WEIGHT_OF_HOLLOW : 1 + WEIGHT_OF_EMPHASIS * emphases[node] ** 2;
    const colour = colours[node];
    const [right, bottom] = [Math.min(width - 1, xs[node] + reach), Math.min(height - 1, ys[node] + reach)];
    for (let y = Math.max(0, Math.ceil(ys[node] - reach)); y <= bottom; y++) {
      for (let x = Math.max(0, Math.ceil(xs[node] - reach)); x <= right; x++) {
        const coverage = Math.min(1, reach - Math.sqrt((x - xs[node]) ** 2 + (y - ys[node]) ** 2));
        if (coverage <= 0) continue;
        const pixel = y * width + x;
        covered[pixel] += DOT_OPACITY * coverage * (1 - covered[pixel]);
        weights[pixel] += coverage * emphasis;
        const share = (coverage * emphasis) / weights[pixel];
        for (let channel = 0; channel < 3; channel++) pixels[4 * pixel + channel] += share * (colour[channel] - pixels[4 * pixel + channel]);
        pixels[4 * pixel + 3] = 255 * covered[pixel];
      }
    }
  }
}

/** For each pixel of a mesh, the triangle in front or −1, and the shares of that triangle's first two corners. */
function surfaceInView({ xs, ys, width, height }) {
  const { triangles } = graph.surface;
  const inFront = new Int32Array(width * height).fill(-1);
  const shares = new Float32Array(2 * width * height);
  // The triangles come from the back to the front.
  for (let triangle = 0; 3 * triangle < triangles.length; triangle++) {
    const [a, b, c] = triangles.subarray(3 * triangle, 3 * triangle + 3);
    const area = (xs[b] - xs[a]) * (ys[c] - ys[a]) - (ys[b] - ys[a]) * (xs[c] - xs[a]);
    const right = Math.min(width - 1, Math.max(xs[a], xs[b], xs[c]));
    const bottom = Math.min(height - 1, Math.max(ys[a], ys[b], ys[c]));
    for (let y = Math.max(0, Math.ceil(Math.min(ys[a], ys[b], ys[c]))); y <= bottom; y++) {
      for (let x = Math.max(0, Math.ceil(Math.min(xs[a], xs[b], xs[c]))); x <= right; x++) {
        const ofA = ((xs[b] - x) * (ys[c] - y) - (ys[b] - y) * (xs[c] - x)) / area;
        const ofB = ((xs[c] - x) * (ys[a] - y) - (ys[c] - y) * (xs[a] - x)) / area;
        if (!(Math.min(ofA, ofB, 1 - ofA - ofB) > -1e-3)) continue;
        const pixel = y * width + x;
        inFront[pixel] = triangle;
        shares[2 * pixel] = ofA;
        shares[2 * pixel + 1] = ofB;
      }
    }
  }
  return { inFront, shares };
}

function paintSurface(pen, dots, { inFront, shares }, { colours }) {
  const { triangles, brightness } = graph.surface;
  paintPixels(pen, dots, (pixels) => {
    for (let pixel = 0; pixel < inFront.length; pixel++) {
      const triangle = inFront[pixel];
      if (triangle < 0) continue;
      const a = colours[triangles[3 * triangle]];
      const b = colours[triangles[3 * triangle + 1]];
      const c = colours[triangles[3 * triangle + 2]];
      for (let channel = 0; channel < 3; channel++) {
        const blend = c[channel] + shares[2 * pixel] * (a[channel] - c[channel]) + shares[2 * pixel + 1] * (b[channel] - c[channel]);
        pixels[4 * pixel + channel] = brightness[triangle] * blend;
      }
      pixels[4 * pixel + 3] = 255;
    }
  });
}

/** Writes the names of these `nodes` in turn, each beside its dot if there is room. Long ones lose their middle. */
function paintNames(pen, dots, nodes) {
  const { xs, ys, radii, unit } = dots;
  const height = 13 * unit;
  Object.assign(pen, { font: `${11.5 * unit}px system-ui, sans-serif`, textBaseline: "top", lineJoin: "round" });
  Object.assign(pen, { lineWidth: 3 * unit, strokeStyle: "#fff", fillStyle: "#111" });
  const taken = [];
  for (const node of nodes) {
    const name = shortName(names[node]);
    const { width } = pen.measureText(name);
    const gap = radii[node] + 2 * unit;
    const places = [[gap, -height / 2], [-gap - width, -height / 2], [-width / 2, -gap - height], [-width / 2, gap]];
    const fitsInside = Math.max(width, height) < 2 * radii[node];
    const isFree = ([x, y]) =>
      x >= 0 && y >= 0 && x + width <= dots.width && y + height <= dots.height &&
      taken.every((other) => x > other.x + other.width || other.x > x + width || Math.abs(y - other.y) >= height);
    const place = (fitsInside ? [[-width / 2, -height / 2]] : places).map(([x, y]) => [xs[node] + x, ys[node] + y]).find(isFree);
    if (!place) continue;
    taken.push({ x: place[0], y: place[1], width });
    pen.strokeText(name, place[0], place[1] + unit);
    pen.fillText(name, place[0], place[1] + unit);
  }
}

// The whole words that all names begin with, which tell none from another.
const sharedStart = names
  .reduce((start, name) => {
    while (!name.startsWith(start)) start = start.slice(0, -1);
    return start;
  })
  .replace(/[\p{L}\p{N}\p{Surrogate}]*$/u, "");

function shortName(name) {
  const MAX_LETTERS = 24;
  if (name.length <= MAX_LETTERS) return name;
  const letters = Array.from(sharedStart && names.length > 1 ? `…${name.slice(sharedStart.length)}` : name);
  if (letters.length > MAX_LETTERS) letters.splice(MAX_LETTERS / 2, letters.length - MAX_LETTERS, "…");
  return letters.join("");
}
