// A skill page's tabs. The address's fragment says what is shown, so that links and Back work.

import { all } from "./page.js";

const sections = all("#sections > section");

function fragmentTarget() {
  try {
    return document.getElementById(decodeURIComponent(location.hash.slice(1)));
  } catch {
    return null;
  }
}

async function show(scroll) {
  const place = new URLSearchParams(location.hash.slice(1));
  const target = place.has("file") ? document.getElementById("files") : fragmentTarget();
  const shown = sections.find((section) => section.contains(target)) ?? sections[0];
  for (const section of sections) section.hidden = section !== shown;
  for (const tab of all("#sections > nav a")) {
    tab.ariaCurrent = tab.hash === `#${shown.id}` ? "true" : null;
  }
  document.getElementById("viewer")?.remove();
  if (place.has("file")) {
    const { showFile } = await import("./viewer.js");
    await showFile(place.get("file"), Number(place.get("line")));
  } else if (scroll) {
    (target === shown ? shown.parentElement : target)?.scrollIntoView();
  }
}

/** Marks, in the contents, the last heading that has passed the top of the window. */
function followReading(links) {
  const headings = links.map((link) => document.getElementById(decodeURIComponent(link.hash.slice(1))));
  const mark = () => {
    const atEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
    const line = atEnd ? innerHeight : innerHeight / 5; // The last headings never get that far.
    const at = headings.findLastIndex((it) => it?.getBoundingClientRect().top < line);
    links.forEach((link, number) => (link.ariaCurrent = number === at ? "location" : null));
  };
  addEventListener("scroll", mark, { passive: true });
}

followReading(all(".contents a"));
for (const link of all("a[data-file]")) {
  const { file, line } = link.dataset;
  link.dataset.raw = link.href;
  link.href = `${sections.length ? "" : "./"}#file=${file}${line ? `&line=${line}` : ""}`;
}
for (const tab of all("#sections > nav a")) {
  tab.onclick = (event) => {
    event.preventDefault(); // Or the page would jump.
    if (location.hash !== tab.hash) history.pushState(null, "", tab.hash);
    show(false);
  };
}
if (sections.length) {
  addEventListener("hashchange", () => show(true));
  show(true);
}
