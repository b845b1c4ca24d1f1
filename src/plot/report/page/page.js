
// Sets up the page: its drawings with their sliders and legends, the search, and the lists.

// A list of nodes shows so many at first, and the search so many matches.
const LISTED = 100;
const LISTED_MATCHES = 20;
const MAX_LEGEND_CLASSES = 60;

const { frames } = data;
const views = [];
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const swatch = (colour) => element("i", { style: `background: ${css(colour)}` });

function linkTo(node) {
  const button = element("button", { className: "node" }, names[node]);
  button.dataset.node = node;
  return button;
}

/** The `items` as `render` makes them, a batch at a time, with a button for more. */
function batches(items, render, batch = LISTED) {
  const list = element("span", {}, ...items.slice(0, batch).flatMap((item) => [render(item), " "]));
  if (items.length > batch) {
    const more = element("button", {}, `${items.length - batch} more`);
    more.addEventListener("click", () => {
      const next = batches(items.slice(batch), render, Math.min(10 * batch, 10000));
      more.replaceWith(next);
      next.querySelector("button").focus();
    });
    list.append(more);
  }
  return list;
}

/** Follows a node, or none, through all drawings. `origin` is the drawing in which it was picked, if it was. */
function select(node, origin) {
  selected = node === null ? null : { node, edges: edgesWhere((a, b) => a === node || b === node) };
  // The card changes its height, which must not move a drawing from under the pointer.
  const top = origin?.canvas.getBoundingClientRect().top;
  byId("card").replaceChildren(...(selected ? card(selected) : []));
  for (const view of views) {
    showReading(view);
    view.compose();
    if (selected) view.reveal(node);
  }
  if (origin) scrollBy(0, origin.canvas.getBoundingClientRect().top - top);
  remember();
}

/** All that the page knows of a node. */
function card({ node, edges }) {
  const neighbours = [...new Set(edges)].filter((other) => other !== node).sort((a, b) => graph.degrees[b] - graph.degrees[a]);
  const fact = (label, frame) => [`; ${label}`, reading(frame, node).at(-1)];
  const facts = [
    graph.ids ? ` (${graph.ids[node]})` : "",
    `: ${counted(graph.neighbours[node], "neighbour")}`,
    ...fact("", frames.clusters[0]),
    ...frames.cut.filter((frame) => !Number.isNaN(valuesOf(frame)[node])).flatMap((frame) => fact("", frame)),
    ...frames.own.flatMap((frame) => fact(`${frame.caption} `, frame)),
    ...(frames.filters[0].computed ? [] : fact("signal ", frames.filters[0])),
  ];
  return [element("div", {}, element("b", {}, names[node]), ...facts), element("div", { className: "scroll" }, batches(neighbours, linkTo, 12))];
}

function showReading(view) {
  view.figure.querySelector("output").replaceChildren(...(selected ? reading(view.frame, selected.node) : []));
}

function classLegend(frame) {
  const sizes = new Array(frame.classes.length).fill(0);
  for (const value of valuesOf(frame)) if (!Number.isNaN(value)) sizes[value]++;
  const { classes } = data.palettes;
  const entry = (name, index) => element("span", {}, swatch(classes[index % classes.length]), `${name} (${sizes[index]})`);
  const unlisted = frame.classes.length - MAX_LEGEND_CLASSES;
  const legend = frame.classes.slice(0, MAX_LEGEND_CLASSES).map(entry);
  if (unlisted > 0) legend.push(`and ${unlisted} more`);
  const without = valuesOf(frame).filter(Number.isNaN).length;
  if (without > 0) legend.push(element("span", {}, swatch(STRAY_COLOUR), `${frame.absent} (${without})`));
  return legend;
}

/** The colour bar with its ends. Where values lie beyond an end, it says so and gives the true one. */
function scaleLegend({ scale }) {
  const number = (text) => element("span", { className: "number" }, text);
  if (scale.constant) return ["All values are ", number(scale.labels[0])];
  const colours = data.palettes[scale.signed ? "signed" : "unsigned"].filter((_, level) => level % 15 === 0);
  const [least, greatest] = scale.clipped;
  const legend = [
    element("div", { className: "bar", style: `background: linear-gradient(to right, ${colours.map((colour) => css(colour))})` }),
    element("div", { className: "ends" }, number(`${least ? "≤ " : ""}${scale.labels[0]}`), number(`${greatest ? "≥ " : ""}${scale.labels[1]}`)),
  ];
  if (least || greatest) legend.push("The colours are clipped. Values go");
  if (least) legend.push(" down to ", number(least), greatest ? " and" : "");
  if (greatest) legend.push(" up to ", number(greatest));
  return legend;
}

function showFrame(view, frame) {
  const { figure, canvas } = view;
  figure.querySelector("figcaption").replaceChildren(frame.heading ? element("b", {}, frame.heading) : "", frame.caption);
  canvas.setAttribute("aria-label", frame.caption || "The clusters");
  // The clusters have their table instead.
  if (figure.id !== "clusters") figure.querySelector(".legend").replaceChildren(...(frame.classes ? classLegend(frame) : scaleLegend(frame)));
  showReading(view);
  view.show(frame);
}

function addView(figure, box, frame) {
  const view = new View(figure, box, frame);
  views.push(view);
  listenToPointers(view, select);
  listenToKeys(view, select);
  showFrame(view, frame);
  return view;
}

/** A drawing whose slider steps through its frames. `then` gets each frame that is shown. */
function addSlider(id, box, then = () => {}) {
  const slider = byId(id).querySelector("input");
  slider.max = frames[id].length - 1;
  slider.value = history.state?.[id] ?? slider.value;
  const view = addView(byId(id), box, frames[id][slider.valueAsNumber]);
  const follow = () => {
    const frame = frames[id][slider.valueAsNumber];
    if (frame !== view.frame) showFrame(view, frame);
    slider.setAttribute("aria-valuetext", frame.caption);
    then(frame);
  };
  slider.addEventListener("input", follow);
  slider.addEventListener("change", remember);
  // A browser may put a slider back without any event, when it returns to the page.
  addEventListener("pageshow", () => setTimeout(follow));
  follow();
}

/** Keeps the sliders and the selected node in the history, for Back and for a reload. */
function remember() {
  const state = { node: selected?.node, name: names[selected?.node] };
  for (const id of ["vectors", "filters"]) state[id] = byId(id).querySelector("input").value;
  try {
    history.replaceState(state, "");
  } catch {
    // Browsers limit how often this may be done, and the page works without it.
  }
}

function drawGain({ time, bound }) {
  const STEPS = 250;
  const point = (_, step) => `${50 + step} ${80 - 70 * Math.exp((-time * bound * step) / STEPS)}`;
  document.querySelector(".gain").setAttribute("d", `M${Array.from({ length: STEPS + 1 }, point).join(" ")}`);
  document.querySelector(".middle").textContent = Number((bound / 2).toPrecision(3));
  document.querySelector(".bound").textContent = Number(bound.toPrecision(3));
}

/** Marks the edges of the cut, and lists them and the two sides. */
function addCut(frame) {
  const sides = valuesOf(frame);
  frame.markedEdges = edgesWhere((a, b) => sides[a] + sides[b] === 1);
  if (graph.surface) frame.caption = "The cut runs where the colours meet.";
  addView(byId("cut"), graph.component, frame);
  const section = (summary, items, render) =>
    element("details", { open: items.length <= LISTED }, element("summary", {}, ...summary), element("div", { className: "scroll" }, batches(items, render)));
  for (const side of [0, 1]) {
    const nodes = byDegree.filter((node) => sides[node] === side);
    byId("sides").append(section([swatch(data.palettes.classes[side]), `Side ${"AB"[side]}: ${counted(nodes.length, "node")}`], nodes, linkTo));
  }
  const starts = Array.from({ length: frame.markedEdges.length / 2 }, (_, edge) => 2 * edge);
  const pair = (at) => element("div", {}, linkTo(frame.markedEdges[at]), graph.directed ? " → " : " – ", linkTo(frame.markedEdges[at + 1]));
  byId("sides").append(section([`Across the cut: ${counted(starts.length, graph.directed ? "directed edge" : "edge")}`], starts, pair));
}

function addSearch() {
  const [input, matches] = [byId("find"), byId("matches")];
  // Letter case and accents do not count.
  const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  let foldedNames;
  const search = () => {
    const typed = input.value.trim();
    if (!typed) return [];
    foldedNames ??= names.map(folded);
    const wanted = folded(typed);
    // The very name comes first, then those that begin so, and otherwise the order is by degree.
    const ranks = [[], [], [], []];
    for (const node of byDegree) {
      if (names[node] === typed || graph.ids?.[node] === typed) ranks[0].push(node);
      else if (foldedNames[node] === wanted) ranks[1].push(node);
      else if (foldedNames[node].startsWith(wanted)) ranks[2].push(node);
      else if (foldedNames[node].includes(wanted)) ranks[3].push(node);
    }
    return ranks.flat();
  };
  const choose = (node) => {
    matches.replaceChildren();
    select(node);
    // The answer must be in sight: in a drawing, or else in the card.
    const inSight = (part) => part.getBoundingClientRect().top < innerHeight - 100 && part.getBoundingClientRect().bottom > 100;
    if (![byId("card"), ...views.map((view) => view.canvas)].some(inSight)) byId("card").scrollIntoView();
  };
  input.addEventListener("input", () => {
    const found = search();
    const nothing = input.value.trim() ? "No node has that in its name." : [];
    matches.replaceChildren(...(found.length > 0 ? [batches(found, linkTo, LISTED_MATCHES)] : [nothing].flat()));
  });
  input.addEventListener("keydown", ({ key }) => {
    const [best] = key === "Enter" ? search() : [];
    if (best !== undefined) choose(best);
    if (key === "Escape") matches.replaceChildren();
  });
  document.addEventListener("click", ({ target }) => {
    const node = target.closest("button.node")?.dataset.node;
    if (node === undefined) return;
    choose(Number(node));
    if (!target.isConnected) input.focus({ preventScroll: true });
  });
}

// What a node without a value reads as.
for (const [id, list] of Object.entries(frames)) {
  const absent = { clusters: "in no cluster", own: "unknown" }[id] ?? "not in the largest component";
  for (const frame of list) frame.absent = absent;
}
document.body.style.setProperty("--width", `${data.size[0]}px`);
document.body.style.setProperty("--height", `min(${data.size[1]}px, max(260px, 72vh))`);

addView(byId("clusters"), graph.whole, frames.clusters[0]);
frames.own.forEach((frame) => addView(byId("own"), graph.whole, frame));
addSlider("vectors", graph.component);
frames.cut.forEach(addCut);
addSlider("filters", graph.whole, drawGain);
frames.impulses.forEach((frame) => addView(byId("impulses").appendChild(element("figure", {})), graph.component, frame));
addSearch();
// The file may have been written anew since, with other nodes.
if (history.state?.name !== undefined && history.state.name === names[history.state.node]) select(history.state.node);
