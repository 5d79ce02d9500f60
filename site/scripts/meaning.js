// The switch for search by meaning. The model loads only once a visitor turns it on.

import { index, site } from "./catalog.js";
import { HOME, preference } from "./page.js";
import { words } from "./search/tokens.js";

const label = document.getElementById("meaning");
const [box, note, progress] = label.children;
const waiting = new Map();
let worker;
let ready = false;
let asked = 0;

/** A query's vector, or null if words alone should rank it. */
export async function embed(query) {
  if (!(ready && box.checked)) return null;
  const found = words(query);
  const foreign = 2 * found.filter((word) => word[0] > "\u02af").length > found.length;
  if (foreign && (await site()).semantic.english_only) return null;
  return new Promise((resolve) => {
    waiting.set(++asked, resolve);
    worker.postMessage({ number: asked, query });
  });
}

function fail() {
  worker.terminate();
  worker = undefined;
  ready = box.checked = false;
  progress.hidden = true;
  note.textContent = "(the model could not be loaded)";
  for (const resolve of waiting.values()) resolve(null);
  waiting.clear();
}

async function start(semantic, redraw) {
  progress.hidden = false;
  worker = new Worker(new URL("search/embedder.js", import.meta.url), { type: "module" });
  worker.onerror = fail;
  worker.onmessage = ({ data }) => {
    if (data.failed) fail();
    if (data.loaded) progress.value = data.loaded;
    if (data.vector) {
      waiting.get(data.number)(data.vector);
      waiting.delete(data.number);
    }
    if (data.ready) {
      ready = progress.hidden = true;
      note.textContent = "";
      redraw();
    }
  };
  const folder = new URL(`${semantic.folder}/`, HOME).href;
  worker.postMessage({ folder, maxTokens: (await index.manifest()).embeddings.max_tokens });
}

export async function offerMeaning(redraw) {
  const { semantic } = await site();
  if (!semantic) return;
  progress.max = Object.values(semantic.sizes).reduce((sum, size) => sum + size);
  note.textContent = `(${Math.round(progress.max / 1e6)} MB download)`;
  label.hidden = false;
  box.onchange = () => {
    preference("meaning", box.checked ? "on" : "off", "sessionStorage");
    if (box.checked && !worker) start(semantic, redraw);
    else redraw();
  };
  box.checked = preference("meaning", undefined, "sessionStorage") === "on";
  if (box.checked) start(semantic, redraw);
}
