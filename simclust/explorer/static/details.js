// The side panel: the selected cluster and its members, or the results of a search.
import { button, counted, element, percent, rounded, userText, whole } from "./dom.js";
import { wordsOf } from "./items.js";
import { sizeBar } from "./overview.js";

const MEMBERS_A_PAGE = 40;
const SHOWN_CLASSES = 8;
const SHOWN_ANCESTORS = 3;

export class Details {
  constructor(app) {
    this.app = app;
    this.view = element("aside", { class: "details", "aria-label": "Details" });
  }

  draw() {
    const parts = this.app.showsMatches ? this.matches() : this.cluster(this.app.selected);
    this.view.replaceChildren(...parts.filter(Boolean));
    this.view.scrollTop = 0;
  }

  matches() {
    const { matches, matchesIn } = this.app;
    const where = matches.length ? ` in ${counted(matchesIn.size, "cluster")}` : "";
    return [
      element("h2", {}, `${counted(matches.length, "item")} found${where}`),
      this.paged(matches, (item) => this.member(item, true)),
    ];
  }

  cluster(row) {
    const { app } = this;
    const about = row.strays ? { typical: [] } : app.items.about(row.node);
    const members = app.members(row);
    const found = app.matches.filter((item) => app.rowOf(item) === row && item !== app.located);
    const located = app.located !== undefined && app.rowOf(app.located) === row;
    const measure = `mean ${app.data.measure ?? app.data.units} ${rounded(about.cohesion)}`;
    const facts = [
      counted(row.size, "item"),
      `${percent(row.size / app.tree.n)} of all`,
      Number.isFinite(about.cohesion) && measure,
      row.strays ? "fit neither side of a split" : `node ${row.node}`,
    ];
    const section = (title, items) =>
      items.length && element("div", {}, element("h3", {}, title), this.paged(items));
    return [
      app.query &&
        button("← All results", undefined, () => app.search(app.query), { class: "link" }),
      row.strays ? element("h2", {}, app.title(row)) : this.nameField(row),
      element("p", { class: "facts" }, facts.filter(Boolean).join(" · ")),
      this.ancestors(row),
      app.items.classes && this.classes(row),
      located && section("The item you looked for", [app.located]),
      section(`Found here (${whole(found.length)})`, found),
      row.size > about.typical.length && section("Typical members", about.typical),
      section(`All members (${whole(row.size)})`, members),
    ];
  }

  nameField(row) {
    const { app } = this;
    const label = { "aria-label": "Cluster name", title: "Rename (R)" };
    const field = element("input", { class: "rename", dir: "auto", ...label });
    field.value = app.name(row.node);
    field.onchange = () => app.rename(row.node, field.value.trim());
    field.onkeydown = (event) => {
      if (event.key === "Escape") field.value = app.name(row.node);
      if (event.key !== "Enter" || event.isComposing) return;
      app.focus();
      field.value = app.name(row.node);
    };
    this.field = field;
    return element("label", { class: "naming" }, field, element("span", {}, "Rename"));
  }

  // The nearest branches above that are clearly larger. A representative's ID would say nothing.
  ancestors(row) {
    const { tree } = this.app;
    const names = [];
    let size = row.size;
    for (let node = row.node; node >= 0 && node < tree.root; node = tree.parents[node]) {
      if (tree.sizes[node] < 1.3 * size || tree.sizes[node] > 0.9 * tree.n) continue;
      if (!this.app.data.summaries[node]?.name) continue;
      size = tree.sizes[node];
      names.push(
        names.length ? " ‹ " : "Within ",
        userText(this.app.name(node)),
        ` (${whole(size)})`,
      );
      if (names.length === 3 * SHOWN_ANCESTORS) break;
    }
    return names.length && element("p", { class: "facts" }, ...names);
  }

  classes(row) {
    const { items } = this.app;
    const tally = this.app.tally(row);
    const entry = ([code, count]) => element("span", {}, this.chip(code), ` ${whole(count)}`);
    const more = tally.length - SHOWN_CLASSES;
    return element(
      "div",
      {},
      element("h3", {}, "Known labels"),
      sizeBar(items, tally, row.size, 1),
      element(
        "p",
        { class: "legend" },
        ...tally.slice(0, SHOWN_CLASSES).map(entry),
        more > 0 && `and ${more} more`,
      ),
    );
  }

  chip(code) {
    const { items } = this.app;
    const swatch = element("i", { class: "swatch", style: { background: items.color(code) } });
    return element("span", { class: "chip" }, swatch, userText(items.className(code)));
  }

  paged(items, draw = (item) => this.member(item)) {
    const list = element("ul");
    const more = button("Show more", undefined, () => extend(), { class: "more" });
    const extend = () => {
      const shown = list.childElementCount;
      list.append(...Array.from(items.slice(shown, shown + Math.max(MEMBERS_A_PAGE, shown)), draw));
      more.hidden = list.childElementCount === items.length;
    };
    extend();
    return element("div", {}, list, more);
  }

  member(item, linked) {
    const { app } = this;
    const { items } = app;
    const excerpt = items.line(item);
    const text =
      excerpt && element("p", { class: "excerpt", dir: "auto" }, ...this.marked(excerpt));
    const open = () => {
      text.replaceChildren(...this.marked(items.excerpt(item), Infinity));
      text.classList.add("open");
    };
    if (text) text.addEventListener("click", open, { once: true });
    const place = () => userText(app.title(app.rowOf(item)));
    return element(
      "li",
      {},
      element(
        "div",
        { class: "title" },
        userText(items.id(item), "id"),
        items.classes && this.chip(items.classes[item]),
      ),
      text,
      linked &&
        button(place(), "Show where it sits", () => app.locate(item), { class: "link place" }),
    );
  }

  // The text with the search's words marked, starting close to the first of them.
  marked(text, longestLead = 70) {
    if (!this.app.query) return [text];
    const parts = text.split(new RegExp(`(${wordsOf(this.app.query).join("|")})`, "iu"));
    if (parts.length > 1 && parts[0].length > longestLead)
      parts[0] = `…${parts[0].slice(-50).toWellFormed()}`;
    return parts.map((part, place) => (place % 2 ? element("mark", {}, part) : part));
  }
}
