// SPDX-License-Identifier: GPL-3.0-or-later
// Filters the nodes and findings that are already on the page. It only hides, opens and counts: it writes no markup.
"use strict";

const FIRST_ROWS = 10;
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
// A check's explanation names every runtime, so the filter passes over it.
const ownText = (element) => element.textContent.replace(one(".about", element)?.textContent ?? "", "");
const searchable = (element) => ({ element, text: ownText(element).toLowerCase() });

const [query, level, odd] = ["#query", "#level", "#odd"].map((selector) => one(selector));
const findings = all(".finding").map(searchable);
const grids = all(".grid").map((element) => ({
  element,
  rows: all("tbody tr", element).map(searchable),
  more: one(".more", element),
  unfolded: false,
}));

function showRows(grid, matches) {
  const rows = grid.rows.filter(matches);
  const shown = new Set(grid.unfolded ? rows : rows.slice(0, FIRST_ROWS));
  for (const row of grid.rows) row.element.hidden = !shown.has(row);
  grid.element.hidden = rows.length === 0;
  grid.more.hidden = rows.length <= FIRST_ROWS;
  grid.more.textContent = grid.unfolded ? `Show only the first ${FIRST_ROWS}` : `Show all ${rows.length} nodes`;
  grid.more.setAttribute("aria-expanded", grid.unfolded);
  return rows.length;
}

function filter() {
  const words = query.value.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = ({ text }) => words.every((word) => text.includes(word));
  const rowMatches = (row) =>
    hasWords(row) &&
    (!level.value || one(`a.${level.value}`, row.element)) &&
    (!odd.checked || row.element.hasAttribute("data-odd"));

  const nodes = grids.reduce((sum, grid) => sum + showRows(grid, rowMatches), 0);
  for (const finding of findings) {
    finding.element.hidden = !hasWords(finding) || (level.value !== "" && !finding.element.classList.contains(level.value));
  }
  const found = findings.filter(({ element }) => !element.hidden).length;
  one("#nodes .empty").hidden = nodes > 0;
  one("#findings .empty").hidden = found > 0;
  const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  const filtered = words.length > 0 || level.value || odd.checked;
  one("#matches").textContent = filtered ? `${count(nodes, "node")}, ${count(found, "finding")}` : "";
}

// A link must lead somewhere even if the filter hides its finding.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.matches(".finding")) {
    target.hidden = false;
    target.open = true;
    one("#findings .empty").hidden = true;
  }
}

for (const grid of grids) {
  grid.more.addEventListener("click", () => {
    grid.unfolded = !grid.unfolded;
    filter();
    if (!grid.unfolded) grid.more.scrollIntoView({ block: "nearest" });
  });
}
for (const type of ["input", "change"]) one("#filter").addEventListener(type, filter);
one("#nodes").addEventListener("click", ({ target }) => {
  if (target.matches("a")) reveal(target.hash);
  if (target.matches(".map i")) {
    query.value = target.title;
    filter();
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== query && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    query.focus();
  }
});

one("#filter").hidden = false;
filter();
reveal(location.hash);
