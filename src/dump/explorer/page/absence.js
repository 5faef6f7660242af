// Says why a pane has nothing for the selection.

/** @typedef {{text: string, stage?: List}} Absence The stage shows what became of it. */

/**
 * @param {Choice} choice
 * @param {List} list It has no lit row.
 * @returns {Absence}
 */
function explainAbsence(choice, list) {
  const { method } = choice;
  const noun = choice.noun();
  if (list.kind === "remarks") {
    return { text: `No remarks on ${noun}.` };
  }
  if (choice.row.mark === "line without-code") {
    return { text: `There is no code on ${noun}.` };
  }
  if (list.kind === "source" || list.kind === "bytecode") {
    return { text: `No ${list.kind} for ${noun}.` };
  }
  if (!choice.place && !choice.value && !choice.row.members) {
    return { text: "The selected row belongs to no source line." };
  }
  const lack = `No ${list.kind === "asm" ? "instructions" : list.kind.toUpperCase()} for ${noun}`;
  if (list.key === "c2" || !method.final) {
    return { text: `${lack}: ${list.title} removed it, did not inline it, or counts it under another line.` };
  }
  const hasIt = (/** @type {List} */ graph) => graph.rows.some((row) => isKept(row) && choice.light(row, "ir"));
  if (list.kind !== "ir" && hasIt(method.final)) {
    return { text: `${lack}: it needs none, or they are counted under another line.` };
  }
  const position = method.graphs.includes(list) ? method.graphs.indexOf(list) : method.graphs.length;
  const last = method.graphs.slice(0, position).findLastIndex(hasIt);
  const remover = last >= 0 && method.graphs[last + 1];
  if (remover) {
    return { text: `${lack}: it was optimised away in the stage “${remover.title}”.`, stage: remover };
  }
  const adder = method.graphs.slice(position).find(hasIt);
  if (adder) {
    return { text: `${lack} yet: it appears in the stage “${adder.title}”.`, stage: adder };
  }
  const place = choice.place ?? choice.row.members?.[0]?.place;
  if (place && place.outline >= method.ownOutlines) {
    return { text: `${lack}: only C2's code has this version of its method.` };
  }
  return { text: `${lack}: it never ran, was folded as the IR was built, or only moves a value.` };
}
