import { hashName } from "../text/function-names";

// Hues in OKLCH, where equal lightness looks equal, so that one text colour reads on all of them.
const HUES = [18, 80, 100, 130, 160, 190, 220, 250, 280, 310, 345];
// Hues that some eyes confuse are told apart by these steps of lightness.
const SHADES = [-0.045, 0.035, 0];
const NEUTRAL_HUE = 260;

// Go's runtime is in every profile and is seldom the place to make a change, so it stays grey.
const RUNTIME = /^(runtime|internal)(\/|$)/;

const NO_PACKAGE = "(no package)";

export interface FlameTheme {
  lightness: number;
  chroma: number;
  /** Package main, which is surely the user's own code, is the boldest. */
  main: string;
  /** Also the colour of the frames of the panel's function. */
  text: string;
  /** Frames that a search or a highlight picks out. */
  picked: string;
  /** The root, and frames that a search or a highlight leaves out. */
  faded: string;
  fadedText: string;
  /** Of a comparison, from gone to new. svg/colours.css has the same. */
  changes: string[];
}

export const LIGHT: FlameTheme = {
  lightness: 0.86,
  chroma: 0.075,
  main: "#ffae78",
  text: "#231f1b",
  picked: "#ffc933",
  faded: "#f0eeeb",
  fadedText: "#77716a",
  changes: ["#5aa7ee", "#8cc1f3", "#b2d5f7", "#d3e6f9", "#e6e3de", "#fbe0cb", "#fcc6a1", "#fba672", "#f6803c"],
};
export const DARK: FlameTheme = {
  lightness: 0.49,
  chroma: 0.085,
  main: "#a8521c",
  text: "#fdfbf8",
  picked: "#b3560f",
  faded: "#27272c",
  fadedText: "#918f98",
  changes: ["#1768b5", "#225a92", "#2a4d74", "#314358", "#3a3a41", "#5a4230", "#784929", "#964f20", "#b9560f"],
};

export function textOn(colour: string, theme: FlameTheme): string {
  return colour === theme.faded ? theme.fadedText : colour === theme.text ? theme.faded : theme.text;
}

/** `change` is from -4 to 4. */
export function changeColour(change: number, { changes }: FlameTheme): string {
  return changes[change + (changes.length - 1) / 2];
}

/** All functions of a package share a colour, the same in every profile. */
export function functionColour(name: string, packageName: string, { lightness, chroma, main }: FlameTheme): string {
  if (RUNTIME.test(packageName)) return `oklch(${lightness} ${chroma / 4} ${NEUTRAL_HUE})`;
  if (packageName === "main") return main;
  const index = hashName(packageName === NO_PACKAGE ? name : packageName) % HUES.length;
  return `oklch(${lightness + SHADES[index % SHADES.length]} ${chroma} ${HUES[index]})`;
}
