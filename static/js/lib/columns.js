// What a column can be used for.

export const isNumber = ({ kind }) => kind === "number" || kind === "ordinal";

/** Whether it has one value a row, to colour by or to add up. */
export const isPlain = ({ kind, usable }) => usable && kind !== "vector";
