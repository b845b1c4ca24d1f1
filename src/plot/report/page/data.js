"use strict";
// The graph and its frames, as the report's `drawn.rs` and `frames.rs` wrote them.

const data = JSON.parse(document.getElementById("data").textContent);

function unpacked(text, Type) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Type(bytes.buffer);
}

const { names } = data.graph;
const graph = {
  ...data.graph,
  xs: unpacked(data.graph.xs, Float32Array),
  ys: unpacked(data.graph.ys, Float32Array),
  sizes: unpacked(data.graph.sizes, Float32Array),
  degrees: unpacked(data.graph.degrees, Float32Array),
  neighbours: unpacked(data.graph.neighbours, Uint32Array),
  // Edges are their two ends, one after the other.
  positive: unpacked(data.graph.positive, Uint32Array),
  negative: unpacked(data.graph.negative, Uint32Array),
  surface: data.graph.surface && {
    triangles: unpacked(data.graph.surface.triangles, Uint32Array),
    brightness: unpacked(data.graph.surface.brightness, Float32Array),
  },
};
const byDegree = Array.from(names.keys()).sort((a, b) => graph.degrees[b] - graph.degrees[a]);

/** The edges of either sign for whose ends `wanted` holds. */
function edgesWhere(wanted) {
  const found = [];
  for (const edges of [graph.positive, graph.negative]) {
    for (let at = 0; at < edges.length; at += 2) {
      if (wanted(edges[at], edges[at + 1])) found.push(edges[at], edges[at + 1]);
    }
  }
  return Uint32Array.from(found);
}

/** A frame's value on each node, or NaN. It is unpacked when first needed. */
function valuesOf(frame) {
  frame.values ??= frame.doubles ? unpacked(frame.doubles, Float64Array) : unpacked(frame.singles, Float32Array);
  return frame.values;
}

// The digits of a computed value that are shown, and the most that a filter gets right.
const DIGITS = 4;
const MAX_DIGITS = 11;

/** A node's class or number in a frame. The user's own numbers are exact, and the others have the digits that hold. */
function valueText(frame, node) {
  const value = valuesOf(frame)[node];
  if (Number.isNaN(value)) return frame.absent;
  if (frame.classes) return frame.classes[value];
  if (frame.doubles && !frame.computed) return String(value);
  // Values far from 0, such as pressures, need further digits before they differ.
  const [low, high] = frame.scale.ends;
  const offsetDigits = frame.doubles && high > low ? Math.ceil(Math.log10(Math.abs(value) / (high - low))) : 0;
  const rounded = Number(value.toPrecision(Math.min(MAX_DIGITS, DIGITS + Math.max(0, offsetDigits))));
  return rounded !== 0 && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
}

const STRAY_COLOUR = [204, 204, 204];
const HOLLOW_COLOUR = [238, 238, 238];

/** Each node's colour, and its emphasis: from 0 to 1 how much it matters that it is seen, or −1 if it is hollow. */
function marksOf(frame) {
  const values = valuesOf(frame);
  const colours = new Array(values.length);
  const emphases = new Float32Array(values.length);
  const { classes, signed, unsigned } = data.palettes;
  values.forEach((value, node) => {
    if (frame.classes) {
      colours[node] = Number.isNaN(value) ? STRAY_COLOUR : classes[value % classes.length];
    } else if (Number.isNaN(value) || (frame.gamma && value === 0)) {
      colours[node] = HOLLOW_COLOUR;
      emphases[node] = -1;
    } else {
      const fraction = fractionOf(frame, value);
      const clamped = Math.min(1, Math.max(0, fraction));
      const palette = frame.scale.signed ? signed : unsigned;
      colours[node] = palette[Math.round(clamped * (palette.length - 1))];
      emphases[node] = frame.scale.signed ? Math.abs(2 * clamped - 1) : Number(Math.abs(fraction - clamped) > 1e-6);
    }
  });
  return { colours, emphases };
}

/** How far along the frame's scale a value lies: from 0 to 1, unless it is clipped. */
function fractionOf({ scale, gamma }, value) {
  const [low, high] = scale.ends;
  if (scale.constant) return 0.5;
  if (gamma) return 0.5 + (Math.sign(value) * Math.abs(value / high) ** gamma) / 2;
  return (value - low) / (high - low);
}
