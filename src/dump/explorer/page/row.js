// Draws one row of a listing.

/**
 * @typedef {object} Span A part of a row's text that has a style.
 * @property {number} start
 * @property {number} end
 * @property {string} style
 * @property {string} [value] The IR value that it names.
 */

/** @param {Row} row */
function cellSpans({ cells = [] }) {
  let start = 0;
  return cells.map((cell, index) => {
    const span = { start, end: start + cell.length, style: `cell-${index}` };
    start = span.end;
    return span;
  });
}

/**
 * @param {Row} row
 * @param {Map<string, Row>} definitions
 * @param {string | null} litValue
 * @returns {Span[]}
 */
function valueSpans(row, definitions, litValue) {
  const words = [...row.text.matchAll(TOKEN)].filter(([word]) => definitions.has(word));
  return words.map(({ 0: value, index }) => {
    return { start: index, end: index + value.length, style: value === litValue ? "value lit" : "value", value };
  });
}

/**
 * A text in pieces, each with the styles of the spans that cover it. A search's match may overlap any other span.
 * @param {string} text
 * @param {Span[]} spans
 * @returns {(string | Node)[]}
 */
function styledText(text, spans) {
  const edges = new Set([0, text.length, ...spans.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].sort((one, other) => one - other);
  return cuts.slice(1).map((end, index) => {
    const piece = text.slice(cuts[index], end);
    const covering = spans.filter((span) => span.start < end && end <= span.end);
    if (!covering.length) {
      return piece;
    }
    const isMatch = covering.some(({ style }) => style.startsWith("match"));
    const styled = element(isMatch ? "mark" : "span", covering.map(({ style }) => style).join(" "), piece);
    const value = covering.find((span) => span.value)?.value;
    if (value) {
      styled.dataset.value = value;
    }
    return styled;
  });
}

/**
 * A share of the samples, over a bar of that length.
 * @param {number} percent
 * @param {number} full The percent that fills the bar.
 */
function percentCell(percent, full) {
  const cell = element("span", "percent", percent ? percentText(percent) : "");
  cell.style.setProperty("--share", `${(100 * percent) / full}%`);
  return cell;
}
