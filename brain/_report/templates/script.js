// The page reads well without this. It adds the theme switch, tooltips, the search and stories, and writes only text.
"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const address = (element) => `#${encodeURIComponent(element.id)}`;

// A browser may deny a file its storage. The theme then lasts until the page is left.
function storage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function offerThemes() {
  const page = document.documentElement.dataset;
  const system = matchMedia("(prefers-color-scheme: dark)");
  page.theme = storage((kept) => kept.getItem("plainbrain-theme")) ?? "";
  byId("theme").hidden = false;
  byId("theme").addEventListener("click", () => {
    page.theme = (page.theme ? page.theme === "dark" : system.matches) ? "light" : "dark";
    storage((kept) => kept.setItem("plainbrain-theme", page.theme));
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
    const everything = byId("routine").checked;
    for (const [row, text] of rows) {
      row.hidden = !(words.every((word) => text.includes(word)) && (everything || !row.matches(".routine")));
    }
    byId("found").value = `${rows.filter(([row]) => !row.hidden).length} of ${rows.length}`;
  };
  byId("finder").hidden = false;
  byId("finder").addEventListener("input", filter);
  filter();
}

// An id leads to its story, `#log/ID`, and an id in the log leads back to its item.
function linkStories() {
  for (const link of all("a.id")) {
    link.hash = `log/${encodeURIComponent(link.textContent)}`;
    // So that Back returns to the item.
    link.addEventListener("click", () => history.replaceState(null, "", address(link.closest("[id]"))));
  }
  for (const link of all("#entries a")) {
    const item = byId(`item-${link.textContent}`) ?? byId(`decision-${link.textContent}`);
    if (item) link.href = address(item);
  }
}

// Bring what the address names into view, out of any fold, and give it the focus.
function reveal() {
  // This decodes a mistyped address too, at which decodeURIComponent would throw.
  const name = new URLSearchParams(`name=${location.hash.slice(1).replaceAll("+", "%2B")}`).get("name");
  const isStory = name.startsWith("log/") && byId("entries");
  const target = byId(isStory ? "log" : name);
  if (!target) return;
  if (isStory) {
    byId("search").value = name.slice("log/".length);
    byId("finder").dispatchEvent(new Event("input"));
  }
  for (const fold of all("details")) {
    fold.open ||= fold.contains(target) || (fold.matches(".behind") && fold.parentNode === target);
  }
  target.scrollIntoView();
  target.focus({ preventScroll: true });
}

offerThemes();
showTips();
pickOutLines();
if (byId("entries")) searchLog();
linkStories();
addEventListener("hashchange", reveal);
addEventListener("load", reveal);
