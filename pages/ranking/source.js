// Shows a user's source, with the lines tinted by their share of an error.
"use strict";

/** @typedef {{file: string, line: number, share: number, detail?: string}} RankedLine */

/** @param {number | null} error */
function errorText(error) {
  if (error === null) return "–";
  return error === 0 ? "0" : error === Number.MAX_VALUE ? "∞" : error.toExponential(1);
}

/** @param {number} share */
function shareText(share) {
  return share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

/**
 * @param {Record<string, string>} sources
 * @param {RankedLine} line
 */
function anchorOf(sources, line) {
  return `line-${Object.keys(sources).indexOf(line.file)}-${line.line}`;
}

/**
 * @param {{sources: Record<string, string>, lines: RankedLine[]}} found
 * @param {string} file
 */
function sourceView(found, file) {
  // Of several statements on one line, the first in the ranking is shown.
  const own = found.lines.filter((l) => l.file === file).reverse();
  const ranked = new Map(own.map((l) => [l.line, l]));
  const rows = found.sources[file]
    .trimEnd()
    .split(/\r\n|\r|\n/)
    .map((text, i) => {
      const line = ranked.get(i + 1);
      const tint =
        line && `background: rgb(230 60 40 / ${Math.round(55 * Math.sqrt(line.share))}%)`;
      return h(
        "tr",
        { id: line && anchorOf(found.sources, line), style: tint },
        h("td", { class: "quiet" }, i + 1),
        h("td", {}, line && shareText(line.share)),
        h("td", {}, h("code", {}, text), line?.detail && h("div", {}, h("b", {}, line.detail))),
      );
    });
  return [h("h3", {}, file), h("div", { class: "scrolls" }, h("table", { class: "source" }, rows))];
}
