
// One drawing on the page: which frame it shows, and which part of the graph.

const MAX_ZOOM = 400;
// The canvas's pixels along one of the page's. A density must fill each of them before the slider's next step.
const MAX_PIXEL_RATIO = names.length > MAX_DOTS ? 1.5 : 2;
// A picture that takes longer than this many milliseconds is only shifted during a gesture, and painted after it.
const SLOW_PAINT = 40;
const PAUSE_AFTER_GESTURE = 120;
// The usual radius is this share of the graph's size over √n. The largest is in pixels, and a share of the canvas.
const RADIUS_TIMES_ROOT_COUNT = 0.16;
const MAX_RADIUS = 17;
const MAX_RADIUS_SHARE = 0.04;
// Dots grow more slowly than the distances between them, by this power of the zoom, so zooming parts them.
const DOT_LAG = 0.35;
// Up to this many nodes in view are all named. Otherwise one is for each so many square pixels.
const MAX_ALL_NAMED = 40;
const AREA_PER_NAME = 25000;
// Hubs sit together. So among more nodes than CROWD, the named ones keep a gap, and come from the leading candidates.
const CROWD = 300;
const GAP_IN_A_CROWD = 50;
const MAX_CANDIDATES = 1000;

// The node that is followed through all drawings, with its edges, or null.
let selected = null;
// The edges are slow to paint, and most drawings have the same. This holds the last that were painted.
let lastBackdrop = { key: "" };

class View {
  /** Fills a `figure`. The drawing frames the `box`, which is the range of x and of y. */
  constructor(figure, box, frame) {
    figure.append(document.getElementById("drawing").content.cloneNode(true));
    const [[left, right], [top, bottom]] = box;
    Object.assign(this, { figure, box, frame, canvas: figure.querySelector("canvas"), zoom: 1, isOnScreen: false });
    this.extent = [right - left, bottom - top];
    this.centre = [(left + right) / 2, (top + bottom) / 2];
    const aspect = this.extent[0] / this.extent[1] || 1.5;
    figure.querySelector(".stage").style.aspectRatio = Math.min(2.5, Math.max(0.9, aspect));
    // Only what is on or near the screen is painted.
    const onScreen = (entries) => {
      this.isOnScreen = entries.at(-1).isIntersecting;
      if (!this.picture) this.paint();
    };
    new IntersectionObserver(onScreen, { rootMargin: "200px" }).observe(this.canvas);
    new ResizeObserver(() => this.moved()).observe(this.canvas);
  }

  show(frame) {
    this.frame = frame;
    this.paint();
  }

  /** The page's pixels along one unit of the places. */
  get scale() {
    const { clientWidth, clientHeight } = this.canvas;
    const margins = 0.1 * Math.min(clientWidth, clientHeight);
    const fit = Math.min((clientWidth - margins) / this.extent[0], (clientHeight - margins) / this.extent[1]);
    return this.zoom * (Number.isFinite(fit) ? fit : clientHeight);
  }

  /** Zooms by a `factor` about a point, which is given from the middle of the canvas. */
  zoomBy(factor, [x, y] = [0, 0]) {
    const zoom = Math.min(MAX_ZOOM, Math.max(1, this.zoom * factor));
    const shift = 1 - this.zoom / zoom;
    this.centre = [this.centre[0] + (shift * x) / this.scale, this.centre[1] + (shift * y) / this.scale];
    this.zoom = zoom;
    this.centreOn(this.centre);
  }

  panBy([x, y]) {
    this.centreOn([this.centre[0] - x / this.scale, this.centre[1] - y / this.scale]);
  }

  /** Moves as near to a `place` as keeps the graph in view. */
  centreOn(place) {
    this.centre = this.box.map(([low, high], axis) => (this.zoom === 1 ? (low + high) / 2 : Math.min(high, Math.max(low, place[axis]))));
    this.canvas.classList.toggle("zoomed", this.zoom > 1);
    this.moved();
  }

  /** Paints anew after the part in view has changed. If that is slow, the old picture stands in for a moment. */
  moved() {
    clearTimeout(this.timer);
    const paintAnew = () => {
      this.dots = null;
      this.paint();
    };
    if (!this.picture || !this.isOnScreen || this.paintTime < SLOW_PAINT) return paintAnew();
    const { width, height, unit, scale, centre } = this.dots;
    const factor = this.scale / scale;
    const [x, y] = [width, height].map((side, axis) => (side * (1 - factor)) / 2 + unit * this.scale * (centre[axis] - this.centre[axis]));
    const pen = this.canvas.getContext("2d");
    pen.clearRect(0, 0, width, height);
    pen.drawImage(this.picture, x, y, factor * width, factor * height);
    this.timer = setTimeout(paintAnew, PAUSE_AFTER_GESTURE);
  }

  /** Where the nodes are on the canvas now. */
  placeDots() {
    const { scale, centre } = this;
    const unit = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((side) => Math.max(1, Math.round(unit * side)));
    const xs = graph.xs.map((x) => width / 2 + unit * scale * (x - centre[0]));
    const ys = graph.ys.map((y) => height / 2 + unit * scale * (y - centre[1]));
    const side = (unit * scale * Math.max(0.5, Math.min(graph.whole[0][1], graph.whole[1][1]))) / this.zoom ** DOT_LAG;
    const maxRadius = Math.min(MAX_RADIUS * unit, MAX_RADIUS_SHARE * Math.min(width, height));
    const usualRadius = Math.min(0.7 * maxRadius, (RADIUS_TIMES_ROOT_COUNT * side) / Math.sqrt(names.length));
    const radii = graph.sizes.map((size) => Math.max(0.7, Math.min(maxRadius, size * usualRadius)));
    const inView = byDegree.filter((node) => xs[node] >= 0 && xs[node] <= width && ys[node] >= 0 && ys[node] <= height);
    return { xs, ys, radii, usualRadius, inView, width, height, unit, scale, centre };
  }

  /** What does not change with the frame: the painted edges, or the triangles in front. */
  backdrop() {
    const { dots } = this;
    const key = [dots.width, dots.height, dots.scale, dots.centre].join();
    if (this.ownBackdrop?.key === key) return this.ownBackdrop;
    if (lastBackdrop.key !== key && graph.surface) {
      lastBackdrop = { key, ...surfaceInView(dots) };
    } else if (lastBackdrop.key !== key) {
      lastBackdrop = { key, edges: blankCanvas(dots) };
      paintEdges(lastBackdrop.edges.getContext("2d"), dots, graph.positive, POSITIVE_EDGES);
      paintEdges(lastBackdrop.edges.getContext("2d"), dots, graph.negative, NEGATIVE_EDGES);
    }
    this.ownBackdrop = lastBackdrop;
    return lastBackdrop;
  }

  paint() {
    this.picture = null;
    if (!this.isOnScreen) return;
    const start = performance.now();
    const hasMoved = !this.dots;
    this.dots ??= this.placeDots();
    const { dots, frame } = this;
    this.picture = blankCanvas(dots);
    const pen = this.picture.getContext("2d");
    if (graph.surface) {
      paintSurface(pen, dots, this.backdrop(), marksOf(frame));
    } else {
      pen.globalAlpha = frame.classes && !frame.markedEdges ? 1 : 0.65;
      pen.drawImage(this.backdrop().edges, 0, 0);
      pen.globalAlpha = 1;
      if (frame.markedEdges) paintEdges(pen, dots, frame.markedEdges, MARKED_EDGES);
      paintNodes(pen, dots, marksOf(frame));
    }
    this.compose();
    if (hasMoved) this.paintTime = performance.now() - start;
  }

  /** Puts the picture on the canvas, and over it the names, the rings and the selected node's edges. */
  compose() {
    if (!this.picture) return;
    const { canvas, dots, frame } = this;
    Object.assign(canvas, { width: dots.width, height: dots.height });
    const pen = canvas.getContext("2d");
    pen.drawImage(this.picture, 0, 0);
    if (selected && !graph.surface) {
      // A hub's edges are fainter, or they would hide the colours around it.
      const opacity = Math.min(0.7, 4 / Math.sqrt(selected.edges.length));
      paintEdges(pen, dots, selected.edges, { colour: [200, 0, 160], opacity, width: 1.2 });
    }
    for (const [node, colour, gap] of [[frame.source, "#000", 6], [selected?.node, "#c800a0", 3]]) {
      if (!Number.isInteger(node)) continue;
      Object.assign(pen, { strokeStyle: colour, lineWidth: 2 * dots.unit });
      circle(pen, dots, node, dots.radii[node] + gap * dots.unit);
      pen.stroke();
    }
    paintNames(pen, dots, new Set(selected ? [selected.node, ...this.leaders()] : this.leaders()));
  }

  /** The nodes that are named: all in view if they are few, and otherwise some of high degree. */
  leaders() {
    const { xs, ys, inView, width, height, unit } = this.dots;
    if (graph.surface) return [];
    if (inView.length <= MAX_ALL_NAMED) return inView;
    const count = Math.max(3, (width * height) / unit ** 2 / AREA_PER_NAME);
    const leastGap = inView.length > CROWD ? GAP_IN_A_CROWD * unit : 0;
    const leaders = [];
    for (const node of inView.slice(0, MAX_CANDIDATES)) {
      const isApart = (other) => Math.hypot(xs[other] - xs[node], ys[other] - ys[node]) >= leastGap;
      if (leaders.length < count && leaders.every(isApart)) leaders.push(node);
    }
    return leaders;
  }

  /** The node within `tolerance` of a point, which is given from the canvas's corner in the page's pixels, or null. */
  nodeAt([left, top], tolerance) {
    if (!this.picture) return null;
    const { xs, ys, radii, unit, width, inView } = this.dots;
    const [x, y] = [left * unit, top * unit];
    let candidates = inView;
    if (graph.surface) {
      const triangle = this.backdrop().inFront[Math.round(y) * width + Math.round(x)];
      if (!(triangle >= 0)) return null;
      [candidates, tolerance] = [graph.surface.triangles.subarray(3 * triangle, 3 * triangle + 3), Infinity];
    }
    const distance = (node) => Math.hypot(xs[node] - x, ys[node] - y);
    return nearest(candidates, (node) => (distance(node) <= radii[node] + tolerance * unit ? distance(node) : Infinity));
  }

  /** The next node from this one in a direction, or null. A step aside counts double. */
  nodeToward(node, [dx, dy]) {
    const cost = (other) => {
      const [x, y] = [graph.xs[other] - graph.xs[node], graph.ys[other] - graph.ys[node]];
      const ahead = x * dx + y * dy;
      return ahead > 0 ? ahead + 2 * Math.abs(x * dy - y * dx) : Infinity;
    };
    return nearest(byDegree, cost);
  }

  /** Where a node is in the window. */
  windowPlace(node) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [left + width / 2 + this.scale * (graph.xs[node] - this.centre[0]), top + height / 2 + this.scale * (graph.ys[node] - this.centre[1])];
  }

  /** Pans to a node if it is out of view. */
  reveal(node) {
    const { left, right, top, bottom } = this.canvas.getBoundingClientRect();
    const [x, y] = this.windowPlace(node);
    if (this.zoom > 1 && (x < left || x > right || y < top || y > bottom)) this.centreOn([graph.xs[node], graph.ys[node]]);
  }
}

/** The one of the `nodes` with the least finite `cost`, or null. */
function nearest(nodes, cost) {
  let [best, least] = [null, Infinity];
  for (const node of nodes) {
    const own = cost(node);
    if (own < least) [best, least] = [node, own];
  }
  return best;
}
