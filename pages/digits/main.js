// The page of `clprec digits`. Its data is that command's JSON, with the sources.
"use strict";

/**
 * @typedef {{text: string, mark: string}} Part
 * @typedef {{name: string, error: number | null, digits: number | null, as_written: string | null,
 *   median_digits: number | null, numbers: number, constants: number, worst: string,
 *   change: string, doubts: string[],
 *   notes: string[], command: string, all_lines: number, text: {line: number, parts: Part[]}[]}} Output
 * @typedef {RankedLine & {kernels: string[], text: string, argument: string}} Line
 */

/**
 * @type {{program: string[], devices: Named[], verdict: string, outputs: Output[], lines: Line[], conclusion: string,
 *   reference: {name: string, verdict: string, evidence: string}[], notes: string[],
 *   sources: Record<string, string>}}
 */
const found = pageData();

/** @type {Record<string, string>} */
const meanings = {
  doubtful: "doubtful digits",
  "set-aside": "set aside",
  "too-few-digits": "too few digits to tell",
};

/** @param {Part} part */
function partView({ text, mark }) {
  return mark === "none" ? text : h("span", { class: mark, title: meanings[mark] }, text);
}

/** @param {Output} output */
function outputView({ name, text, all_lines, change, doubts, notes, command: comparison }) {
  const troubles = [...new Set([change, ...doubts])].filter(Boolean);
  const rows = text.map(({ line, parts }) =>
    h("tr", {}, h("td", { class: "quiet" }, line), h("td", {}, h("code", {}, parts.map(partView)))),
  );
  const views = [
    rows.length > 0 && h("div", { class: "scrolls" }, h("table", { class: "source" }, rows)),
    rows.length < all_lines &&
      h(
        "p",
        { class: "quiet" },
        `These are the last and the worst of ${withCommas(all_lines)} lines.`,
      ),
    ...troubles.map((trouble) =>
      h("p", { class: "trouble" }, `${trouble[0].toUpperCase()}${trouble.slice(1)}.`),
    ),
    ...notes.map((note) => h("p", { class: "quiet" }, note)),
    comparison && h("div", {}, "To test another device's output:", command(comparison)),
  ].filter(Boolean);
  return views.length > 0 ? [h("h3", {}, name), ...views] : [];
}

/** @param {Line} line */
function rankingRow(line) {
  const place = `${line.file.split("/").pop()}:${line.line}`;
  return [
    shareText(line.share),
    h("a", { href: `#${anchorOf(found.sources, line)}` }, place),
    line.kernels.join(", "),
    line.argument
      ? `The host's rounding of the argument ${line.argument}`
      : h("code", {}, line.text),
  ];
}

function showDigits() {
  const top = found.lines.filter((line, i) => i === 0 || line.share >= 0.005);
  const hasText = found.outputs.some((output) => output.text.length > 0);
  const parts = [
    opening(
      ["The right digits of ", h("code", {}, found.program.join(" "))],
      found.verdict,
      found.devices,
    ),
    found.conclusion && h("p", {}, found.conclusion),
    found.reference.map((r) =>
      h("p", {}, h("b", {}, `Reference for ${r.name}: ${r.verdict}. `), r.evidence),
    ),
    found.notes.map((note) => h("p", { class: "quiet" }, note)),
    found.outputs.length > 0 &&
      table(
        ["Output", "Verdict", "Numbers", "Largest error", "Digits", "Median digits", "Worst"],
        found.outputs.map((o) => [
          o.name,
          o.constants && o.constants === o.numbers ? "taken as constant" : (o.as_written ?? "–"),
          withCommas(o.numbers),
          errorText(o.error),
          o.digits?.toFixed(1) ?? "–",
          o.median_digits?.toFixed(1) ?? "–",
          o.worst,
        ]),
      ),
    hasText &&
      h(
        "p",
        {},
        "Marks:",
        Object.entries(meanings).flatMap(([mark, text]) => [" ", partView({ text, mark })]),
      ),
    found.outputs.flatMap(outputView),
    top.length > 0 && [
      h("h3", {}, "Lines by their share of the error"),
      table(["Share", "Line", "Kernels", "Code"], top.map(rankingRow)),
    ],
    Object.keys(found.sources).flatMap((file) => sourceView(found, file)),
  ];
  document.body.append(h("main", {}, ...parts));
}

showDigits();
