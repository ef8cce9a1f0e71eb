export function fontOf(size: number): string {
  return `${size}px Inter, system-ui, sans-serif`;
}

/**
 * Measures text in a font of that size, both in CSS pixels. Measuring is the dearest part of a label, but the sum of
 * its letters' widths is close enough, and letters are few.
 */
export function textWidths(size: number): (text: string) => number {
  const letters = new Map<string, number>();
  let context: OffscreenCanvasRenderingContext2D | undefined;
  return (text) => {
    context ??= Object.assign(new OffscreenCanvas(1, 1).getContext("2d")!, { font: fontOf(size) });
    let width = 0;
    for (const letter of text) {
      if (!letters.has(letter)) letters.set(letter, context.measureText(letter).width);
      width += letters.get(letter)!;
    }
    return width;
  };
}
