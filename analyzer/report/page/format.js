// Numbers as text, and text as elements. Names only ever enter the page as text nodes.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} className @param {...(string | Node)} children */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} path */
export function baseName(path) {
  return path.replace(/.*[/\\]/s, "");
}

const COUNT_FORMAT = new Intl.NumberFormat("en-US");

/** @param {number} count */
export function formatCount(count) {
  return COUNT_FORMAT.format(count);
}

/** @param {number} count @param {string} noun */
export function formatCountOf(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @type {[number, string][]} */
const TIME_UNITS = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]];

/** Three significant digits. @param {number} time @param {string} unit */
export function formatTime(time, unit) {
  if (!(time > 1e-12)) {
    return "0";
  }
  const [size, name] = unit !== "seconds" ? [1, unit]
    : TIME_UNITS.find((entry) => time >= entry[0] * 0.9995) ?? TIME_UNITS[3];
  const scaled = time / size;
  return `${scaled >= 99.95 ? formatCount(Math.round(scaled)) : scaled.toPrecision(3)} ${name}`;
}

/** @param {number} part @param {number} whole */
export function formatPercent(part, whole) {
  const percent = whole > 0 ? 100 * part / whole : 0;
  return `${percent.toFixed(percent >= 99.95 ? 0 : 1)}%`;
}

/** @param {number} change @param {(size: number) => string} formatSize */
export function formatSigned(change, formatSize) {
  const size = formatSize(Math.abs(change));
  return size === "0" ? size : (change < 0 ? "−" : "+") + size;
}

/** A number of 32 bits. @param {string} text */
export function hashOfText(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) {
    hash = Math.imul(hash ^ text.charCodeAt(i), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash >>> 0;
}

/** Names differ more at their ends than at their starts, so this keeps more of the end.
 * @param {string} name @param {number} length */
export function shortened(name, length) {
  const head = Math.floor(length / 4);
  return name.length <= length ? name
    : `${name.slice(0, head)}…${name.slice(name.length - length + head)}`;
}

/** Groups the names that differ only in numbers, such as "worker-2" and "worker-3". A group has the
 * indexes of its members, and a title such as "worker-*". @param {string[]} names */
export function groupByName(names) {
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  names.forEach((name, i) => {
    const pattern = name.replace(/\d+/g, "*");
    groups.get(pattern)?.push(i) ?? groups.set(pattern, [i]);
  });
  return [...groups].map(
    ([pattern, members]) => ({ title: members.length > 1 ? pattern : names[members[0]], members }));
}
