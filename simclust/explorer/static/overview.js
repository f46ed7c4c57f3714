// The list of clusters with the tree beside it. Only the rows in view are drawn.
import { button, counted, element, percent, rounded, shape, userText, whole } from "./dom.js";

const ROW_HEIGHT = 54;
const SPARE_ROWS = 4;
const MOST_FORKS = 400;

export function sizeBar(items, tally, size, share) {
  const segment = ([code, count]) =>
    element("span", {
      title: `${items.className(code)}: ${whole(count)}`,
      style: { width: `${(100 * count) / size}%`, background: items.color(code) },
    });
  const properties = { class: tally ? "bar labelled" : "bar", style: { width: `${100 * share}%` } };
  return element("div", properties, ...(tally?.slice(0, 30).map(segment) ?? []));
}

export class Overview {
  constructor(app) {
    this.app = app;
    const { measure, units, isDistance, classes } = app.data;
    const meaning = measure
      ? `The mean ${measure} between members, on a sample`
      : `The mean level at which members join, in units of ${units}`;
    this.canvas = element("div", { class: "canvas" });
    this.list = element(
      "div",
      { class: "list", role: "grid", tabindex: 0, "aria-label": "Clusters" },
      this.canvas,
    );
    this.list.onscroll = () => this.draw();
    this.observer = new ResizeObserver(() => this.draw());
    this.observer.observe(this.list);
    const spread = measure ? measure === "distance" : isDistance;
    const heading = element(
      "div",
      { class: "row heading" },
      element("span", {}, "Cluster", element("i", {}, " · too broad? Split it")),
      element("span", {}, "Size", classes && element("i", {}, " and known labels")),
      element("span", { class: "number", title: meaning }, spread ? "Spread" : "Cohesion"),
    );
    this.view = element("section", { class: "overview" }, heading, this.list);
  }

  reveal(row) {
    const { list } = this;
    const top = (row.y - 0.5) * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT - (list.clientHeight || ROW_HEIGHT);
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, lowest));
  }

  draw(toReveal) {
    const { rows, forks } = this.app;
    this.canvas.style.height = `${rows.length * ROW_HEIGHT}px`;
    if (toReveal) this.reveal(toReveal);
    const first = Math.max(0, Math.floor(this.list.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const last = first + Math.ceil(this.list.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    const width = Math.round(Math.min(this.list.clientWidth / 6, 40 + 12 * forks.length));
    this.view.style.setProperty("--tree", `${width}px`);
    this.canvas.replaceChildren(
      ...rows.slice(first, last).map((row) => this.row(row)),
      this.branches(first, Math.min(last, rows.length), width),
    );
    this.list.setAttribute("aria-rowcount", rows.length);
    this.list.setAttribute("aria-activedescendant", `${this.app.key}-${this.app.selected.start}`);
  }

  branches(first, last, width) {
    const { app } = this;
    const x = (part) => 14 + part.depth * (width - 20);
    const y = (part) => (Math.max(first - 1, Math.min(last + 1, part.y)) - first) * ROW_HEIGHT;
    const inView = app.forks.filter(({ sides }) => sides[1].y >= first && sides[0].y <= last);
    const lines = [];
    const dots = [];
    for (const fork of inView.slice(0, MOST_FORKS)) {
      const [a, b] = fork.sides;
      const d = `M${x(a)} ${y(a)}H${x(fork)}V${y(b)}H${x(b)}`;
      const linked = Number.isFinite(app.tree.scores[fork.node - app.tree.n]);
      lines.push(shape("path", { d, class: linked ? "" : "unlinked" }));
      if (fork.y < first || fork.y > last) continue;
      const hint = shape("title", {});
      const dot = shape("circle", { cx: x(fork), cy: y(fork), r: 4.5 }, hint);
      dot.onclick = () => app.mergeAt(fork.node);
      dot.onmouseenter = () => {
        hint.textContent = `Merge ${this.outcome(fork.node)}`;
        this.preview(fork.node);
      };
      dot.onmouseleave = () => this.preview();
      dots.push(dot);
    }
    const size = { width, height: Math.max(0, last - first) * ROW_HEIGHT, "aria-hidden": true };
    const drawing = shape("svg", size, ...lines, ...dots);
    drawing.style.top = `${first * ROW_HEIGHT}px`;
    return drawing;
  }

  outcome(node) {
    return `into “${this.app.name(node)}” (${counted(this.app.tree.sizes[node], "item")})`;
  }

  // Marks the rows that a merge at this node would take in.
  preview(node) {
    for (const view of this.canvas.querySelectorAll(".row")) {
      const inside = node !== undefined && this.app.tree.contains(node, +view.dataset.node);
      view.classList.toggle("merging", inside);
    }
  }

  row(row) {
    const { app } = this;
    const { items } = app;
    const about = row.strays ? { cohesion: NaN } : items.about(row.node);
    const tally = app.tally(row);
    const matches = app.matchesIn.get(row);
    const typical = row.strays ? app.members(row)[0] : about.typical[0];
    const example = items.line(typical).slice(0, 200) || items.id(typical);
    const cell = (kind, ...parts) => element("div", { class: kind, role: "gridcell" }, ...parts);
    const commonest =
      tally && element("span", { class: "share" }, `${percent(tally[0][1] / row.size)} `);
    return element(
      "div",
      {
        class: `row${row.strays ? " strays" : ""}${app.query && !matches ? " faded" : ""}`,
        id: `${app.key}-${row.start}`,
        role: "row",
        "aria-rowindex": row.y + 0.5,
        "aria-selected": `${row === app.selected}`,
        "data-node": row.node,
        style: { top: `${(row.y - 0.5) * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` },
        onclick: () => app.select(row),
      },
      cell(
        "what",
        element(
          "div",
          { class: "title" },
          userText(app.title(row), "name"),
          matches && element("mark", {}, `${whole(matches)} found`),
        ),
        userText(example, "example"),
      ),
      cell(
        "size",
        element(
          "div",
          { class: "title" },
          element("b", {}, whole(row.size)),
          tally &&
            element(
              "span",
              { class: "example" },
              commonest,
              userText(items.className(tally[0][0])),
            ),
        ),
        sizeBar(items, tally, row.size, row.size / app.largest),
      ),
      cell("number", rounded(about.cohesion)),
      cell("actions", ...this.actions(row)),
    );
  }

  actions(row) {
    const { app } = this;
    const target = app.mergeTarget(row);
    const split = row.strays
      ? button("Show", "Give each a row (S)", () => app.split(row), { tabindex: -1 })
      : button("Split", "Split this cluster (S)", () => app.split(row), {
          class: "primary",
          tabindex: -1,
          disabled: row.size === 1,
        });
    const merge = button("Merge", undefined, () => app.mergeAt(target), {
      tabindex: -1,
      disabled: target < 0,
      onmouseenter: () => {
        if (target < 0) return;
        merge.title = `Merge ${this.outcome(target)} (M)`;
        this.preview(target);
      },
      onmouseleave: () => this.preview(),
    });
    return [split, merge];
  }
}
