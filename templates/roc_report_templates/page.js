"use strict";
// Every number is already in the page. This script only looks up, reorders and shows.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function button(className, ...content) {
  const made = Object.assign(document.createElement("button"), { type: "button", className });
  made.append(...content);
  return made;
}

function explore(explorer) {
  const picker = explorer.querySelector("select");
  const slider = explorer.querySelector("input");
  const fields = all(".readout b, .readout dd", explorer);
  const tables = all("#explorer .positions tbody");

  const marker = (svg, shape) => {
    const made = document.createElementNS(svg.namespaceURI, shape);
    assign(made, { class: "marker", stroke: "#1d2329", "stroke-width": 2 });
    return svg.appendChild(made);
  };
  const assign = (element, attributes) => Object.entries(attributes).forEach((pair) => element.setAttribute(...pair));
  const models = all(".stage", explorer).map((stage, index) => {
    const [scores, curve] = all(".chart > svg", stage);
    return {
      stage,
      rows: [...tables[index].rows],
      places: JSON.parse(stage.dataset.places),
      position: Number(stage.dataset.start),
      line: marker(scores, "line"),
      point: marker(curve, "circle"),
    };
  });

  function show() {
    const model = models[picker.selectedIndex];
    model.position = slider.valueAsNumber;
    const [rule, ...cells] = model.rows[model.position].cells;
    const [cx, cy, x1 = 0, y1 = 0, x2 = 0, y2 = 0] = model.places[model.position];
    const call = rule.firstChild.textContent.trim();
    explorer.querySelector(".call").textContent = call;
    explorer.querySelector(".named").textContent = rule.querySelector("small")?.textContent ?? "";
    slider.setAttribute("aria-valuetext", call);
    fields.forEach((field, column) => (field.textContent = cells[column].firstChild.textContent));
    assign(model.point, { cx, cy, r: 7, fill: "none" });
    assign(model.line, { x1, y1, x2, y2 });
  }

  function pick() {
    const model = models[picker.selectedIndex];
    for (const other of models) other.stage.hidden = other !== model;
    slider.max = model.rows.length - 1;
    slider.value = model.position;
    show();
  }

  picker.addEventListener("change", pick);
  slider.addEventListener("input", show);
  pick();
  explorer.hidden = false;
}

function makeSortable(table) {
  const body = table.tBodies[0];
  const headings = all("thead th", table);
  const collator = new Intl.Collator(undefined, { numeric: true });
  if (body.rows.length < 2) return;
  headings.forEach((heading, column) => {
    const numeric = "n" in heading.dataset;
    const control = heading.appendChild(button("sort", ...heading.childNodes));
    control.title = "Sort by this column";
    control.addEventListener("click", () => {
      const ascending = heading.getAttribute("aria-sort") !== "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      const key = (row) => (numeric ? row.cells[column].dataset.n : row.cells[column].textContent) ?? "";
      const compare = numeric ? (a, b) => a - b : collator.compare;
      // Empty and undefined cells come last in both directions.
      const order = ([a], [b]) => (a === "") - (b === "") || (ascending ? compare(a, b) : compare(b, a));
      const sorted = [...body.rows].map((row) => [key(row), row]).sort(order);
      body.replaceChildren(...sorted.map(([, row]) => row));
    });
  });
}

function offerSaving(chart) {
  const svg = chart.querySelector("svg");
  const name = svg.getAttribute("aria-label");
  const control = chart.appendChild(button("save", "Save SVG"));
  control.setAttribute("aria-label", `Save SVG: ${name}`);
  control.addEventListener("click", () => {
    const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
    const download = `${name.toLowerCase().match(/[\p{L}\p{N}]+/gu).join("-").slice(0, 80)}.svg`;
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
  });
}

function followReading(nav) {
  const links = all("a", nav);
  const mark = () => {
    const passed = (link) => document.querySelector(link.hash).getBoundingClientRect().top < innerHeight / 3;
    const current = links.findLast(passed) ?? links[0];
    if (current.ariaCurrent) return;
    for (const link of links) link.ariaCurrent = link === current ? "true" : null;
    nav.scrollLeft = current.offsetLeft - (nav.clientWidth - current.offsetWidth) / 2;
  };
  addEventListener("scroll", mark, { passive: true });
  mark();
}

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = all("details:not([open])");
  for (const fold of openedForPrint) fold.open = true;
});
addEventListener("afterprint", () => openedForPrint.forEach((fold) => (fold.open = false)));

all(".explorer").forEach(explore);
all(".sortable table").forEach(makeSortable);
all(".chart").forEach(offerSaving);
all("nav").forEach(followReading);
