// Builds elements. Strings always become text nodes, so users' text is never read as markup.

export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) node[key] = value;
    else if (key === "style") Object.assign(node.style, value);
    else if (value !== false && value !== undefined) node.setAttribute(key, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

export function button(label, title, action, properties = {}) {
  const onclick = (event) => {
    event.stopPropagation();
    action();
  };
  return element("button", { type: "button", title, onclick, ...properties }, label);
}

// Isolated, so that right-to-left text does not reorder what is around it.
export const userText = (text, kind) => element("bdi", { class: kind }, text);

const WHOLE_NUMBER = new Intl.NumberFormat("en");
export const whole = (number) => WHOLE_NUMBER.format(number);
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
export const rounded = (value) => (Number.isFinite(value) ? `${+value.toPrecision(3)}` : "–");
export const percent = (share) => `${Math.floor(100 * share + 1e-9)}%`;
