import { hashName, splitName } from "../text/function-names";

// Hues in OKLCH, where equal lightness looks equal, so that one text colour reads on all of them.
const HUES = [18, 80, 100, 130, 160, 190, 220, 250, 280, 310, 345];
const NEUTRAL_HUE = 260;

// Go's runtime is in every profile and is seldom the place to make a change, so it stays grey.
const RUNTIME = /^(runtime|internal)(\/|$)/;

export interface FlameTheme {
  lightness: number;
  chroma: number;
  /** Package main, which is surely the user's own code, is the boldest. */
  main: string;
  text: string;
  /** Frames that a search or a highlight picks out. */
  picked: string;
  /** The root, and frames that a search or a highlight leaves out. */
  faded: string;
  fadedText: string;
}

export const LIGHT: FlameTheme = {
  lightness: 0.86,
  chroma: 0.075,
  main: "#ffae78",
  text: "#231f1b",
  picked: "#ffc247",
  faded: "#f0eeeb",
  fadedText: "#77716a",
};
export const DARK: FlameTheme = {
  lightness: 0.49,
  chroma: 0.085,
  main: "#a8521c",
  text: "#fdfbf8",
  picked: "#9c6200",
  faded: "#27272c",
  fadedText: "#918f98",
};

/** All functions of a package share a colour, the same in every profile. */
export function functionColour(name: string, { lightness, chroma, main }: FlameTheme): string {
  const { packagePath } = splitName(name);
  if (RUNTIME.test(packagePath)) return `oklch(${lightness} ${chroma / 4} ${NEUTRAL_HUE})`;
  if (packagePath === "main") return main;
  return `oklch(${lightness} ${chroma} ${HUES[hashName(packagePath || name) % HUES.length]})`;
}
