// A list's rows and page links, as templates/parts.html and list.html make them.

import { index, pageOf } from "./catalog.js";
import { marked } from "./marks.js";
import { element, visible } from "./page.js";

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

const badge = (kind, text) => element("span", { className: `badge ${kind}` }, text);

function date(seconds) {
  const time = new Date(seconds * 1000);
  const text = `${time.getUTCDate()} ${MONTHS[time.getUTCMonth()]} ${time.getUTCFullYear()}`;
  return element("time", {}, text);
}

export async function row(skill, facets, ranking) {
  const card = facets.unindexed(skill) ?? (await index.card(skill));
  const [tier] = facets.values("tier", skill);
  const [status] = facets.values("status", skill);
  const [changed] = facets.values("changed", skill);
  const kinds = facets.data.badges.filter((kind) => facets.values("can", skill).includes(kind));
  return element(
    "li",
    { className: "row" },
    element(
      "p",
      { className: "row-title" },
      element("a", { href: pageOf(card.id) }, ...marked(card.id, ranking)),
      card.version && element("span", { className: "version" }, visible(card.version).slice(0, 24)),
    ),
    // A match must fall within the two lines that are shown.
    element("p", { className: "row-text" }, ...marked(card.description, ranking, innerWidth < 700 ? 60 : 160)),
    element(
      "p",
      { className: "badges" },
      status !== "active" && badge("warning", facets.label("status", status)),
      badge(`tier t${tier}`, facets.label("tier", tier)),
      ...kinds.map((kind) => badge(`i-${kind}`, facets.label("can", kind))),
      changed && date(changed),
    ),
  );
}

export function pageLinks(page, pages, addressOf) {
  if (pages < 2) return [];
  const link = (to, text) =>
    element("a", { href: addressOf(to), ariaCurrent: to === page ? "page" : null }, `${text}`);
  const near = [...new Set([1, page - 1, page, page + 1, pages])].filter((it) => it && it <= pages);
  return [
    page > 1 && link(page - 1, "Previous"),
    ...near.flatMap((to, at) => [to > near[at - 1] + 1 && element("span", {}, "…"), link(to, to)]),
    page < pages && link(page + 1, "Next"),
  ].filter(Boolean);
}
