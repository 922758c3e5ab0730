// The page reads well without this. It adds the theme switch, tooltips and the search, and writes only text.
"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

function offerThemes() {
  let dark = matchMedia("(prefers-color-scheme: dark)").matches;
  byId("theme").hidden = false;
  byId("theme").addEventListener("click", () => {
    dark = !dark;
    document.documentElement.dataset.theme = dark ? "dark" : "light";
  });
}

// A browser shows an SVG title late, and never under a finger.
function showTips() {
  const tip = byId("tip");
  for (const title of all("svg title")) {
    title.parentNode.dataset.tip = title.textContent;
    title.parentNode.setAttribute("aria-label", title.textContent);
    title.remove();
  }
  const follow = ({ target, clientX, clientY }) => {
    const mark = target.closest("[data-tip]");
    tip.hidden = !mark;
    if (!mark) return;
    tip.textContent = mark.dataset.tip;
    const furthest = document.documentElement.clientWidth - tip.offsetWidth - 8;
    const above = clientY - tip.offsetHeight - 14;
    tip.style.left = `${Math.max(8, Math.min(clientX - tip.offsetWidth / 2, furthest))}px`;
    tip.style.top = `${above > 8 ? above : clientY + 20}px`;
  };
  addEventListener("pointermove", follow);
  addEventListener("pointerdown", follow);
  addEventListener("scroll", () => (tip.hidden = true));
}

function pickOutLines() {
  const marks = all("#weights .chart :is(polyline, circle)");
  const pick = (series) => {
    for (const mark of marks) mark.classList.toggle("faint", Boolean(series) && !mark.classList.contains(series));
  };
  for (const name of all("[data-series]:not([data-series=undrawn])")) {
    name.parentNode.addEventListener("pointerenter", () => pick(name.dataset.series));
    name.parentNode.addEventListener("pointerleave", () => pick(""));
  }
}

function searchLog() {
  const rows = all("#entries li").map((row) => [row, row.textContent.toLowerCase()]);
  const filter = () => {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    // A search looks through the routine changes too.
    const everything = byId("routine").checked || words.length > 0;
    for (const [row, text] of rows) {
      row.hidden = !(words.every((word) => text.includes(word)) && (everything || !row.matches(".routine")));
    }
    byId("routine").disabled = words.length > 0;
    byId("found").value = `${rows.filter(([row]) => !row.hidden).length} of ${rows.length}`;
  };
  byId("finder").hidden = false;
  byId("finder").addEventListener("input", filter);
  for (const link of all("a.id")) {
    link.addEventListener("click", () => {
      byId("search").value = link.textContent;
      filter();
    });
  }
  filter();
}

offerThemes();
showTips();
pickOutLines();
if (byId("entries")) searchLog();
