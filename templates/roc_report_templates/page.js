"use strict";
// Every number is already in the page. This script only looks up, reorders and shows.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function button(className, ...content) {
  const made = Object.assign(document.createElement("button"), { type: "button", className });
  made.append(...content);
  return made;
}

// Each wish gives the position that meets it best, and a remark where none meets it exactly.
function highest(places, rate, other, percent) {
  const enough = places.filter((place) => place[rate] * 100 >= percent - 1e-9);
  const best = (among, key) => among.reduce((a, b) => (b[key] > a[key] || (b[key] === a[key] && b[rate] > a[rate]) ? b : a));
  return enough.length ? [best(enough, other), ""] : [best(places, rate), `No position reaches ${percent}%. This one comes nearest.`];
}
const wishes = {
  cutoff(places, value) {
    const nearest = places.reduce((a, b) => (Math.abs(b.threshold - value) < Math.abs(a.threshold - value) ? b : a));
    return [nearest, nearest.threshold === value ? "" : `This is the position nearest to ${value}. For exactly that cutoff, add it to the model’s cutoffs in the config.`];
  },
  sensitivity: (places, value) => highest(places, "sensitivity", "specificity", value),
  specificity: (places, value) => highest(places, "specificity", "sensitivity", value),
};

// Draws on a chart's plot, in shares of its width and height.
function marker(svg, shape, look) {
  const made = svg.querySelector("g").appendChild(document.createElementNS(svg.namespaceURI, shape));
  const [width, height] = svg.dataset.plot.split(" ");
  const style = { class: "marker", stroke: "#1d2329", "stroke-width": 2.5, fill: "none", ...look };
  for (const pair of Object.entries(style)) made.setAttribute(...pair);
  return (shares) => {
    for (const [name, share] of Object.entries(shares)) made.setAttribute(name, share * (name.includes("x") ? width : height));
  };
}

function explore(explorer) {
  const picker = explorer.querySelector("select");
  const slider = explorer.querySelector("input[type=range]");
  const remark = explorer.querySelector("output") ?? {};
  const typed = all(".wishes input", explorer);
  const fields = all(".readout b, .readout dd", explorer);
  const models = all(".stage", explorer).map((stage) => {
    const [scores, curve] = all(".chart", stage).map((chart) => chart.querySelector("svg"));
    const places = JSON.parse(stage.dataset.places).map(([threshold, sensitivity, specificity, line, call, named, ...figures]) => (
      { threshold, sensitivity, specificity, line, call, named, figures }));
    const [line, ring] = [scores && marker(scores, "line"), curve && marker(curve, "circle", { r: 8 })];
    return { stage, places, line, ring, position: Number(stage.dataset.start) };
  });

  function show(source, position, words = "") {
    const model = models[picker.selectedIndex];
    for (const other of models) other.stage.hidden = other !== model;
    for (const input of typed) if (input !== source) input.value = "";
    slider.max = model.places.length - 1;
    slider.value = model.position = position ?? model.position;
    const { sensitivity, specificity, line, call, named, figures } = model.places[model.position];
    const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = line;
    explorer.querySelector(".call").textContent = call;
    explorer.querySelector(".named").textContent = named;
    slider.setAttribute("aria-valuetext", call);
    fields.forEach((field, column) => (field.textContent = figures[column]));
    remark.textContent = words;
    model.line?.({ x1, y1, x2, y2 });
    model.ring?.({ cx: 1 - specificity, cy: 1 - sensitivity });
  }

  function grant({ target: input }) {
    const { places } = models[picker.selectedIndex];
    const text = input.value.replace("−", "-").trim();
    const value = Number(text.replace("%", "")) / (input.name === "cutoff" && text.endsWith("%") ? 100 : 1);
    if (!text || !Number.isFinite(value)) return show(input, undefined, text && "Type a number, with a point for decimals and no commas.");
    // No one wants a sensitivity of 0.95%.
    const [place, words] = wishes[input.name](places, input.name !== "cutoff" && value < 1 ? Number(`${value}e2`) : value);
    show(input, places.indexOf(place), words);
  }

  picker.addEventListener("change", () => show());
  slider.addEventListener("input", () => show(slider, slider.valueAsNumber));
  for (const input of typed) input.addEventListener("input", grant);
  // After Back, a browser may put the controls as they were, and tells no one.
  addEventListener("pageshow", () => setTimeout(show));
  show();
  explorer.hidden = false;
}

function makeSortable(table) {
  const body = table.tBodies[0];
  const headings = all("thead th", table);
  const collator = new Intl.Collator(undefined, { numeric: true });
  if (body.rows.length < 2) return;
  headings.forEach((heading, column) => {
    const cells = () => [...body.rows].map((row) => row.cells[column]);
    const number = (cell) => cell.dataset.order ?? cell.dataset.n;
    const control = heading.appendChild(button("sort", ...heading.childNodes));
    control.title = "Sort by this column";
    control.addEventListener("click", () => {
      const ascending = heading.getAttribute("aria-sort") !== "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      const numeric = cells().some(number);
      const key = (cell) => (numeric ? number(cell) : cell.textContent) ?? "";
      const compare = numeric ? (a, b) => a - b : collator.compare;
      // Empty and undefined cells come last in both directions.
      const order = ([a], [b]) => (a === "") - (b === "") || (ascending ? compare(a, b) : compare(b, a));
      const sorted = cells().map((cell) => [key(cell), cell.parentNode]).sort(order);
      body.replaceChildren(...sorted.map(([, row]) => row));
    });
  });
}

function offerSaving(chart) {
  const svg = chart.querySelector("svg");
  if (!svg) return;
  const name = svg.getAttribute("aria-label");
  const control = chart.appendChild(button("save", "Save SVG"));
  control.setAttribute("aria-label", `Save SVG: ${name}`);
  control.addEventListener("click", () => {
    const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
    const download = `${svg.dataset.name ?? "chart"}.svg`;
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

// A link into a folded part unfolds it.
function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  const own = target?.querySelector(":scope > details.appendix");
  for (let fold = own ?? target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  return target;
}
addEventListener("click", ({ target }) => target.closest("a[href^='#']") && reveal(target.closest("a").hash));
addEventListener("hashchange", () => reveal(location.hash));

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
reveal(location.hash)?.scrollIntoView();
