import { hashName, splitName } from "../text/function-names";

// Hues in OKLCH, where equal lightness looks equal, so that one text colour reads on all of them.
const HUES = [18, 80, 100, 130, 160, 190, 220, 250, 280, 310, 345];
const MAIN_HUE = 52;
const NEUTRAL_HUE = 260;

// Go's runtime is in every profile and is seldom the place to make a change, so it stays grey.
const RUNTIME = /^(runtime|internal)(\/|$)/;

export interface FlameTheme {
  lightness: number;
  chroma: number;
  text: string;
  /** The root, and frames that a search or a highlight leaves out. */
  faded: string;
  fadedText: string;
}

export const LIGHT: FlameTheme = {
  lightness: 0.86,
  chroma: 0.075,
  text: "#231f1b",
  faded: "#f0eeeb",
  fadedText: "#77716a",
};
export const DARK: FlameTheme = {
  lightness: 0.46,
  chroma: 0.075,
  text: "#f7f4f0",
  faded: "#27272c",
  fadedText: "#918f98",
};

/** All functions of a package share a colour, the same in every profile. */
export function functionColour(name: string, { lightness, chroma }: FlameTheme): string {
  const { packagePath } = splitName(name);
  if (RUNTIME.test(packagePath)) return `oklch(${lightness} ${chroma / 4} ${NEUTRAL_HUE})`;
  if (packagePath === "main") return `oklch(${lightness - 0.04} ${chroma * 1.6} ${MAIN_HUE})`;
  return `oklch(${lightness} ${chroma} ${HUES[hashName(packagePath || name) % HUES.length]})`;
}
