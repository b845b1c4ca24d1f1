
// The mouse, fingers and keys on a drawing, and the tip that answers them.

// How far from a dot the mouse and a finger still hit it, and how far a press may move and still be a click.
const MOUSE_TOLERANCE = 10;
const FINGER_TOLERANCE = 22;
const MAX_CLICK_MOVE = 6;
const ZOOM_STEP = 1.8;
const PAN_STEP = 60;
// Tab stops at so many nodes of a drawing. More would keep a reader from the rest of the page.
const TAB_STOPS = 12;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const tip = document.getElementById("tip");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A node's name and its value in a frame. A number is never broken across lines. */
function reading(frame, node) {
  const isNumber = !frame.classes && !Number.isNaN(valuesOf(frame)[node]);
  return [element("b", {}, names[node]), ": ", element("span", { className: isNumber ? "number" : "" }, valueText(frame, node))];
}

/** Shows the tip of a node beside its dot, and within the window. With null it is hidden. */
function showTip(view, node) {
  const GAP = 14;
  const EDGE = 8;
  tip.hidden = node === null;
  tip.follow = () => showTip(view, node);
  if (node === null) return;
  tip.replaceChildren(...reading(view.frame, node));
  const [x, y] = view.windowPlace(node);
  const { clientWidth, clientHeight } = document.documentElement;
  // It comes back if the node is scrolled into sight.
  tip.hidden = y < 0 || y > clientHeight;
  const within = (start, length, room) => `${Math.max(EDGE, Math.min(start, room - length - EDGE))}px`;
  tip.style.left = within(x + GAP, tip.offsetWidth, clientWidth);
  tip.style.top = within(y - GAP - tip.offsetHeight, tip.offsetHeight, clientHeight);
}

addEventListener("scroll", () => tip.follow?.());
addEventListener("pointerdown", () => showTip(null, null));

/** Lets the mouse and fingers point, `select`, pan and zoom. */
function listenToPointers(view, select) {
  const { canvas } = view;
  const pressed = new Map();
  let travelled = 0;
  const placeOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const fromMiddle = ([x, y]) => [x - canvas.clientWidth / 2, y - canvas.clientHeight / 2];
  const nodeUnder = (event) => view.nodeAt(placeOf(event), event.pointerType === "mouse" ? MOUSE_TOLERANCE : FINGER_TOLERANCE);

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    travelled = pressed.size === 0 ? 0 : Infinity;
    pressed.set(event.pointerId, placeOf(event));
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const before = pressed.get(event.pointerId);
    if (!before) return showTip(view, nodeUnder(event));
    const now = placeOf(event);
    pressed.set(event.pointerId, now);
    travelled += Math.hypot(now[0] - before[0], now[1] - before[1]);
    if (travelled <= MAX_CLICK_MOVE) return;
    showTip(view, null);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const gap = ([x, y]) => Math.max(1, Math.hypot(x - other[0], y - other[1]));
      view.zoomBy(gap(now) / gap(before), fromMiddle(other));
    } else if (view.zoom > 1) {
      view.panBy([now[0] - before[0], now[1] - before[1]]);
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!pressed.delete(event.pointerId) || travelled > MAX_CLICK_MOVE) return;
    const node = nodeUnder(event);
    select(node, view);
    showTip(view, node);
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && showTip(view, null));
  canvas.addEventListener("dblclick", (event) => view.zoomBy(ZOOM_STEP, fromMiddle(placeOf(event))));
  // The wheel scrolls the page, unless Ctrl is held, as it is in a touchpad's pinch, or the drawing has been clicked.
  const onWheel = (event) => {
    const isMeantHere = document.activeElement === canvas && (view.zoom > 1 || event.deltaY < 0);
    if (!event.ctrlKey && !event.metaKey && !isMeantHere) return;
    event.preventDefault();
    showTip(view, null);
    view.zoomBy(ZOOM_STEP ** Math.max(-0.5, Math.min(0.5, -event.deltaY / 100)), fromMiddle(placeOf(event)));
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}

/** Zooms about the selected node, if there is one. */
function zoomStep(view, factor) {
  showTip(view, null);
  view.zoomBy(factor);
  if (selected && factor > 1) view.centreOn([graph.xs[selected.node], graph.ys[selected.node]]);
}

/** Lets the keyboard `select`, pan and zoom, and the buttons zoom. */
function listenToKeys(view, select) {
  const { canvas, figure } = view;
  let stops = [];
  let stop = 0;
  const go = (node) => {
    if (!Number.isInteger(node)) return;
    select(node, view);
    showTip(view, node);
  };
  canvas.addEventListener("focus", () => {
    stops = [];
    if (!canvas.matches(":focus-visible")) return;
    // A node that is being followed comes first.
    const leading = (view.picture ? view.dots.inView : byDegree).slice(0, TAB_STOPS);
    stops = [...new Set(selected ? [selected.node, ...leading] : leading)];
    stop = 0;
    go(stops[0]);
  });
  canvas.addEventListener("blur", () => showTip(view, null));

  const zooms = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 1 / MAX_ZOOM };
  canvas.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Tab") {
      stop += shiftKey ? -1 : 1;
      if (!(stop in stops)) return;
      go(stops[stop]);
    } else if (key === "Escape") {
      stops = [];
      showTip(view, null);
    } else if (key in ARROWS && shiftKey) {
      showTip(view, null);
      view.panBy(ARROWS[key].map((along) => -PAN_STEP * along));
    } else if (key in ARROWS) {
      go(selected ? view.nodeToward(selected.node, ARROWS[key]) : byDegree[0]);
    } else if (key === "PageDown" || key === "PageUp") {
      go(byDegree[byDegree.indexOf(selected?.node) + (key === "PageDown" ? 1 : -1)]);
    } else if (key in zooms) {
      zoomStep(view, zooms[key]);
    } else {
      return;
    }
    event.preventDefault();
  });
  for (const [button, key] of [[".in", "+"], [".out", "-"], [".all", "0"]]) {
    figure.querySelector(button).addEventListener("click", () => zoomStep(view, zooms[key]));
  }
}
