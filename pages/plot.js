// The frame of a plot, with a logarithmic vertical axis.
"use strict";

/** @typedef {{at: number, label: string}} Tick */

/**
 * @typedef {object} Frame
 * @property {SVGElement} root
 * @property {(share: number) => number} x From 0 at the left to 1 at the right.
 * @property {(value: number) => number} y Values out of range go to its ends.
 * @property {(value: number, label: string) => void} limit Draws a dashed line with a label.
 */

/**
 * @param {{title: string, xLabel: string, yLabel: string, xTicks: Tick[], yTicks: Tick[],
 *   low: number, high: number, width: number, height: number}} options
 * @returns {Frame}
 */
function plotFrame({ title, xLabel, yLabel, xTicks, yTicks, low, high, width, height }) {
  const [left, right, top, bottom] = [58, width - 22, 14, height - 40];
  /** @param {number} share */
  const x = (share) => left + share * (right - left);
  const span = Math.log(high) - Math.log(low);
  /** @param {number} value */
  const y = (value) =>
    bottom -
    ((Math.log(Math.min(Math.max(value, low), high)) - Math.log(low)) / span) * (bottom - top);
  const root = svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    yTicks.flatMap(({ at, label }) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(at), y2: y(at) }),
      svg("text", { x: left - 6, y: y(at) + 4, "text-anchor": "end" }, label),
    ]),
    xTicks.flatMap(({ at, label }) => [
      svg("line", { class: "axis", x1: x(at), x2: x(at), y1: bottom, y2: bottom + 4 }),
      svg("text", { x: x(at), y: bottom + 17, "text-anchor": "middle" }, label),
    ]),
    svg("line", { class: "axis", x1: left, x2: right, y1: bottom, y2: bottom }),
    svg("text", { x: x(0.5), y: height - 4, "text-anchor": "middle" }, xLabel),
    svg(
      "text",
      { transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" },
      yLabel,
    ),
  );
  /** @type {Frame["limit"]} */
  const limit = (value, label) =>
    root.append(
      svg("line", { class: "limit", x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { class: "limit-label", x: right, y: y(value) - 5, "text-anchor": "end" }, label),
    );
  return { root, x, y, limit };
}
