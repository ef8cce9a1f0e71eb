import { shorterForms } from "./function-names";

/** The most telling form of a name that fits, or else the start of its shortest. */
export function fitLabel(name: string, room: number, measure: (text: string) => number): string {
  const forms = shorterForms(name);
  const whole = forms.find((text) => measure(text) <= room);
  if (whole !== undefined) return whole;

  const letters = [...forms.at(-1)!];
  const cut = (length: number) => `${letters.slice(0, length).join("")}…`;
  let fits = 0;
  for (let tooLong = letters.length; tooLong - fits > 1;) {
    const middle = (fits + tooLong) >> 1;
    if (measure(cut(middle)) <= room) fits = middle;
    else tooLong = middle;
  }
  return fits > 0 ? cut(fits) : "";
}
