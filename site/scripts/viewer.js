// Shows one of a skill's files, always as text or as a plain picture.

import { pieces } from "./highlight.js";
import { all, element, visible } from "./page.js";

const MOST_LINES = 20_000;
const MOST_CHARACTERS = 2_000_000;

export async function showFile(path, line) {
  const link = all("#listing [data-file]").find((it) => decodeURIComponent(it.dataset.file) === path);
  if (!link) return;
  const asked = location.hash;
  const raw = link.dataset.raw;
  const binary = raw.endsWith(".bin");
  const content = binary ? picture(path, raw) : await source(path, link, line);
  if (location.hash !== asked) return;
  const head = element(
    "div",
    { className: "file-head" },
    element("span", { className: "i-file mono" }, visible(path)),
    binary
      ? element("a", { href: raw, download: path.split("/").pop() }, "Download")
      : element("a", { href: raw }, "Raw"),
    element("a", { href: "#files" }, "Close"),
  );
  const viewer = element("div", { id: "viewer", className: "box flush", tabIndex: -1 }, head, content);
  document.getElementById("viewer")?.remove();
  document.getElementById("listing").before(viewer);
  viewer.focus({ preventScroll: true });
  const chosen = viewer.querySelector(".chosen");
  if (chosen) chosen.scrollIntoView({ block: "center" });
  else document.getElementById("sections").scrollIntoView();
}

const message = (text) => element("p", { className: "empty" }, text);

function picture(path, src) {
  if (!/\.(png|jpe?g|gif|webp)$/i.test(path)) return message("This is a binary file.");
  return element("img", { src, alt: visible(path) });
}

async function source(path, link, line) {
  const response = await fetch(link.dataset.raw).catch(() => null);
  if (!response?.ok) return message("The file could not be loaded.");
  const text = visible(await response.text()).replace(/\n$/, "");
  if (text.length > MOST_CHARACTERS || text.split("\n").length > MOST_LINES) {
    return message("This file is too long to show here. Open it raw.");
  }
  const lines = [element("span")];
  for (const [className, piece] of pieces(text, path.split(".").pop())) {
    piece.split("\n").forEach((part, number) => {
      if (number) lines.push(element("span"));
      if (part) lines.at(-1).append(className ? element("span", { className }, part) : part);
    });
  }
  lines[line - 1]?.classList.add("chosen");
  const block = element("pre", { className: "lines" }, ...lines);
  block.onclick = ({ target, offsetX }) => {
    const number = lines.indexOf(target) + 1;
    if (!number || offsetX > parseFloat(getComputedStyle(target).paddingLeft)) return;
    block.querySelector(".chosen")?.classList.remove("chosen");
    target.classList.add("chosen");
    history.replaceState(null, "", `#file=${link.dataset.file}&line=${number}`);
  };
  return block;
}
