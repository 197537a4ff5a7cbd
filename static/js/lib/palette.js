// A cluster's colour and shape, and the theme's colours.

import { declared } from "./declared.js";
import { h } from "./dom.js";

const { colours, symbols, themes } = declared;

export const N_MARKS = colours.length * symbols.length;
export const colour = (cluster) => colours[cluster % colours.length];
export const shape = (cluster) => symbols[cluster % symbols.length];
export const mark = (cluster) => h(`span.mark.${shape(cluster)}`, { style: { background: colour(cluster) } });
export const named = (names, cluster) => h("span", mark(cluster), names[cluster]);

export const darkness = matchMedia("(prefers-color-scheme: dark)");
export const theme = () => (darkness.matches ? "dark" : "light");
export const themeColour = (name) => themes[theme()][name];
