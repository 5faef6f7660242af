// The `#fragment` of the page's address, as in `#app.Parser.next()I&stage=final&line=12`.

/**
 * @typedef {object} Address
 * @property {string} name A method's, or `overview`.
 * @property {Record<string, string>} fields
 */

const OVERVIEW = "overview";

/** @returns {Address} */
function readAddress() {
  const [name, ...pairs] = location.hash.slice(1).split("&");
  const fields = pairs.map((pair) => pair.split("=").map(unescapePart));
  return { name: unescapePart(name), fields: Object.fromEntries(fields) };
}

/** @param {Address} address */
function fragment({ name, fields }) {
  const pairs = Object.entries(fields).map(([key, value]) => `&${key}=${escapePart(value)}`);
  return `#${escapePart(name)}${pairs.join("")}`;
}

/**
 * Leaves the punctuation of descriptors readable.
 * @param {string} text
 */
function escapePart(text) {
  return encodeURIComponent(text).replace(/%(2F|3B|3A|24)/g, decodeURIComponent);
}

/**
 * A `%` that starts no valid escape stands for itself.
 * @param {string} text
 */
function unescapePart(text) {
  return text.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}

/**
 * The index of the method that an address names, or -1. The descriptor may be left out, and then the package or class.
 * @param {string[]} names
 * @param {string} wanted
 */
function findMethod(names, wanted) {
  /** @type {((name: string) => boolean)[]} */
  const tests = [
    (name) => name === wanted,
    (name) => name.startsWith(`${wanted}(`),
    (name) => name.includes(`.${wanted}(`),
  ];
  return tests.map((test) => names.findIndex(test)).find((index) => index >= 0) ?? -1;
}
