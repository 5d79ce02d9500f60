// The catalog's data, each file fetched once.

import { HOME } from "./page.js";
import { Index } from "./search/index.js";

const fetched = new Map();

function json(path, options) {
  if (!fetched.has(path)) {
    const request = fetch(new URL(path, HOME), options).then((response) => {
      if (!response.ok) throw new Error(`${path}: ${response.status}`);
      return response.json();
    });
    request.catch(() => fetched.delete(path)); // So that the next keystroke tries again.
    fetched.set(path, request);
  }
  return fetched.get(path);
}

export const site = () => json("assets/site.json", { cache: "no-cache" });

export const read = async (path) => json(`${path}?${(await site()).build}`);

export const index = new Index(read);

export const pageOf = (id) => new URL(`skills/${id}/`, HOME).href;
