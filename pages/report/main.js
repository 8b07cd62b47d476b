// Puts the report together. The address's fragment names the case that is shown.
"use strict";

function showReport() {
  const pane = h("aside", { id: "detail", "aria-live": "polite" });
  const view = h("main");
  const tabs = h("nav");
  const matrix = new Matrix((row, d) => openCase(row, d));
  const legend =
    "A cell shows its gravest width: the share of the bound that it uses, and its largest error in ulps. " +
    "FAIL 2/6 means two widths of six, and Δ a change from the baseline. Choose a cell for details, or a heading to sort.";
  const results = h(
    "div",
    {},
    h("p", { class: "quiet" }, legend),
    h("div", { class: "split" }, matrix.root, pane),
  );

  /** @type {Map<string, () => Child[]>} */
  const views = new Map([["Results", () => [results]]]);
  if (data.runs.some((run) => run.diff)) views.set("Changes", () => changesView(openCase));
  if (data.devices.length > 1) views.set("Same bits", () => sameBitsView(showFilter));
  views.set("Profiles", profilesView);

  /** @param {string} name */
  function showView(name) {
    for (const tab of tabs.children)
      tab.setAttribute("aria-pressed", String(tab.textContent === name));
    if (name !== "Results" || !results.isConnected)
      view.replaceChildren(h("div", {}, views.get(name)?.()));
  }

  /** @param {string} filter */
  function showFilter(filter) {
    matrix.show.value = filter;
    matrix.update();
    showView("Results");
  }

  /**
   * @param {Row} row
   * @param {number} d
   * @param {number} [width]
   */
  function openCase(row, d, width) {
    const shown = row.cells[d]?.find((c) => c.width === width) ?? gravest(row.cells[d] ?? []);
    if (!shown) return;
    pane.replaceChildren(
      h(
        "div",
        {},
        detail(row, d, shown, (c) => openCase(row, d, c.width)),
      ),
    );
    matrix.mark(row, d);
    showView("Results");
    const address = new URLSearchParams({
      function: row.name,
      type: row.type,
      mode: row.mode,
      device: String(d),
      width: String(shown.width),
    });
    history.replaceState(null, "", `#${address}`);
  }

  function openAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    const row = rowNamed(
      ["function", "type", "mode"].map((name) => address.get(name) ?? "default"),
    );
    if (row) openCase(row, Number(address.get("device")), Number(address.get("width")));
  }

  tabs.append(...[...views.keys()].map((name) => button(name, () => showView(name))));
  pane.append(
    h("p", { class: "quiet" }, "Choose a cell to see its plot, histogram and witnesses."),
  );
  const title = h(
    "h1",
    {},
    "OpenCL precision ",
    h("small", {}, `measured by clprec ${data.version} against MPFR`),
  );
  document.body.append(h("header", {}, title, overview(), tabs), view);
  showView("Results");
  openAddress();
  addEventListener("hashchange", openAddress);
}

showReport();
