// Finds the functions that a search names. A search is plain text, or a /regular expression/.

/**
 * @typedef {{inTitles: Uint8Array, inNames: Uint8Array, problem: string}} Findings By function,
 *   whether its title and its full name match. If there is a problem, none does.
 */

const MOST_SECONDS = 3;

/** The closing slash may be left out, as it is while one types. @param {string} query */
export function isPattern(query) {
  return query.startsWith("/");
}

/** The whole program of a worker, so it may use nothing else of the page.
 * @param {MessageEvent<{pattern: RegExp, lists: string[][]}>} event */
function matchInWorker({ data }) {
  postMessage(data.lists.map(
    (texts) => Uint8Array.from(texts, (text) => Number(data.pattern.test(text)))));
}

export class Finder {
  /** @param {import("./data.js").Func[]} functions */
  constructor(functions) {
    this.lists = [functions.map((fn) => fn.title), functions.map((fn) => fn.name)];
    /** @type {string[][] | null} */
    this.lowerCaseLists = null;
    this.workerProgram = "";
    this.cancel = () => {};
  }

  /** @param {string} query @returns {Findings} */
  findText(query) {
    this.lowerCaseLists ??= this.lists.map((texts) => texts.map((text) => text.toLowerCase()));
    const wanted = query.toLowerCase();
    const [inTitles, inNames] = this.lowerCaseLists.map(
      (texts) => Uint8Array.from(texts, (text) => Number(text.includes(wanted))));
    return { inTitles, inNames, problem: "" };
  }

  /** A pattern can take any time at all, so a worker matches it, which cancel() stops.
   * @param {string} query @param {(findings: Findings) => void} onFound */
  findPattern(query, onFound) {
    /** @param {string} problem */
    const fail = (problem) => {
      const none = new Uint8Array(this.lists[0].length);
      this.cancel();
      onFound({ inTitles: none, inNames: none, problem });
    };
    let pattern;
    try {
      pattern = new RegExp(query.slice(1).replace(/(?<!\\)\/$/, ""), "i");
    } catch {
      fail("This is no regular expression");
      return;
    }
    this.workerProgram ||= URL.createObjectURL(
      new Blob([`onmessage = ${matchInWorker}`], { type: "text/javascript" }));
    const worker = new Worker(this.workerProgram);
    const timer = setTimeout(() => fail(`The pattern took over ${MOST_SECONDS} s, and was stopped`),
      1000 * MOST_SECONDS);
    this.cancel = () => {
      clearTimeout(timer);
      worker.onmessage = worker.onerror = null;
      worker.terminate();
    };
    worker.onmessage = ({ data: [inTitles, inNames] }) => {
      this.cancel();
      onFound({ inTitles, inNames, problem: "" });
    };
    worker.onerror = () => fail("The browser could not match this pattern");
    worker.postMessage({ pattern, lists: this.lists });
  }
}

/** A C++ name mentions many types that its title leaves out, and matching those would bury the
 * functions that were meant. So full names count only on request, or if no title matches.
 * @param {Findings} findings @param {number[]} listed @param {boolean} wantsFullNames */
export function chooseMatches({ inTitles, inNames }, listed, wantsFullNames) {
  const inTitleCount = listed.filter((fn) => inTitles[fn]).length;
  const onlyInNameCount = listed.filter((fn) => inNames[fn] && !inTitles[fn]).length;
  const matches = wantsFullNames || inTitleCount === 0
    ? inTitles.map((isMatch, fn) => isMatch | inNames[fn]) : inTitles;
  return { matches, inTitleCount, onlyInNameCount };
}
