// The files that the explorer hands out.
import { element } from "./dom.js";

function tsvField(text) {
  return /[\t\r\n"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

export function downloadClusters(app) {
  const { labels, nodes } = app.session.labelling();
  const names = nodes.map((node) => tsvField(app.name(node)));
  const line = (label, item) => `${tsvField(app.items.id(item))}\t${label}\t${names[label]}\n`;
  const text = `id\tcluster\tname\n${Array.from(labels, line).join("")}`;
  download("clusters.tsv", "text/tab-separated-values", text);
}

export function downloadPruning({ session }) {
  const saved = { ...session.write(), nodes: session.labelling().nodes };
  download("pruning.json", "application/json", JSON.stringify(saved));
}
