"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const tip = document.getElementById("tip");
const WIDTH = 1440;
const MARGIN = 60;
const HOLLOW = 255;
const scale = Math.min((WIDTH - 2 * MARGIN) / Math.max(data.size[0], 1), 960 / Math.max(data.size[1], 1));
const height = Math.ceil(scale * data.size[1]) + 2 * MARGIN;
const radius = Math.max(1.8, 800 * data.radius);
const x = (node) => WIDTH / 2 + scale * (data.places[2 * node] - data.size[0] / 2);
const y = (node) => MARGIN + scale * data.places[2 * node + 1];

function sized(canvas) {
  canvas.width = WIDTH;
  canvas.height = height;
  return canvas.getContext("2d");
}

// The edges never change, so they are drawn once.
const edges = document.createElement("canvas");
const pen = sized(edges);
pen.strokeStyle = `rgba(140, 140, 140, ${data.opacity})`;
pen.lineWidth = Math.min(2.5, Math.max(0.6, radius / 5));
for (let at = 0; at < data.edges.length; at += 2) {
  pen.beginPath();
  pen.moveTo(x(data.edges[at]), y(data.edges[at]));
  pen.lineTo(x(data.edges[at + 1]), y(data.edges[at + 1]));
  pen.stroke();
}

function disc(pen, node, size) {
  pen.beginPath();
  pen.arc(x(node), y(node), size, 0, 2 * Math.PI);
}

function draw(figure, frame) {
  const pen = sized(figure.querySelector("canvas"));
  const levels = Uint8Array.from(atob(frame.levels), (letter) => letter.charCodeAt(0));
  const strength = (node) => (levels[node] === HOLLOW ? -1 : frame.signed ? Math.abs(levels[node] - 127) : 0);
  // Where few of many nodes have a value, those few are drawn larger.
  const few = levels.filter((level) => level !== HOLLOW).length < levels.length / 20;
  pen.drawImage(edges, 0, 0);
  pen.strokeStyle = radius > 4 ? "#555" : "#ccc";
  pen.lineWidth = radius > 4 ? 1.2 : 0.6;
  for (const node of Array.from(levels.keys()).sort((a, b) => strength(a) - strength(b))) {
    const hollow = levels[node] === HOLLOW;
    pen.fillStyle = hollow ? "#fff" : data.palettes[Number(frame.signed)][levels[node]];
    disc(pen, node, few && !hollow ? Math.max(radius, 7) : radius);
    pen.fill();
    if (hollow || radius > 4) pen.stroke();
  }
  if (Number.isInteger(frame.source)) {
    pen.strokeStyle = "#000";
    pen.lineWidth = 4;
    disc(pen, frame.source, radius + 14);
    pen.stroke();
  }
  figure.querySelector("figcaption").textContent = frame.caption;
}

function legend(element, frame) {
  const bar = document.createElement("i");
  const colours = data.palettes[Number(frame.signed)].filter((_, level) => level % 12 === 0);
  bar.style.background = `linear-gradient(to right, ${colours.join()})`;
  const [low, high] = frame.range.map((end) => String(Number(end.toPrecision(4))));
  element.replaceChildren(low, bar, high);
}

function showNames(canvas) {
  canvas.addEventListener("pointermove", (event) => {
    const box = canvas.getBoundingClientRect();
    const [u, v] = [event.clientX - box.left, event.clientY - box.top].map((at) => (at * WIDTH) / box.width);
    const distance = (node) => Math.hypot(x(node) - u, y(node) - v);
    const nearest = data.names.reduce((best, _, node) => (distance(node) < distance(best) ? node : best), 0);
    tip.hidden = distance(nearest) > radius + 20;
    tip.textContent = data.names[nearest];
    tip.style.left = `${event.clientX + 12}px`;
    tip.style.top = `${event.clientY + 12}px`;
  });
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));
}

function slide(id, then) {
  const [figure, frames] = [document.getElementById(id), data[id]];
  const slider = figure.querySelector("input");
  const show = () => {
    const frame = frames[slider.valueAsNumber];
    draw(figure, frame);
    legend(figure.querySelector(".legend"), frame);
    then(frame);
  };
  slider.max = frames.length - 1;
  slider.addEventListener("input", show);
  show();
}

slide("vectors", () => {});
slide("filters", ({ time, bound }) => {
  const point = (_, step) => `${50 + step} ${80 - 70 * Math.exp((-time * bound * step) / 360)}`;
  document.querySelector(".gain").setAttribute("d", `M${Array.from({ length: 361 }, point).join(" ")}`);
  document.querySelector(".bound").textContent = Number(bound.toPrecision(3));
});
for (const frame of data.impulses) {
  const figure = document.getElementById("impulses").appendChild(document.createElement("figure"));
  figure.append(document.createElement("figcaption"), document.createElement("canvas"));
  figure.lastChild.setAttribute("role", "img");
  figure.lastChild.setAttribute("aria-label", frame.caption);
  draw(figure, frame);
}
document.querySelectorAll("canvas").forEach(showNames);
