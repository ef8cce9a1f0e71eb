import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export function useWindowEvent<K extends keyof WindowEventMap>(
  name: K,
  handle: (event: WindowEventMap[K]) => void,
  capture = false,
) {
  useLayoutEffect(() => {
    window.addEventListener(name, handle, capture);
    return () => window.removeEventListener(name, handle, capture);
  }, [name, handle]);
}

/** In CSS pixels. */
export interface Viewport {
  width: number;
  height: number;
  scrollTop: number;
}

/** Follows the visible part of an element as it is resized and scrolled. */
export function useViewport(ref: RefObject<HTMLElement | null>): Viewport {
  const [viewport, setViewport] = useState({ width: 0, height: 0, scrollTop: 0 });
  useLayoutEffect(() => {
    const element = ref.current!;
    const measure = () =>
      setViewport({ width: element.clientWidth, height: element.clientHeight, scrollTop: element.scrollTop });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure);
    measure();
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, [ref]);
  return viewport;
}

export function useMediaQuery(query: string): boolean {
  const [, setChanges] = useState(0);
  useLayoutEffect(() => {
    const list = matchMedia(query);
    const redraw = () => setChanges((count) => count + 1);
    list.addEventListener("change", redraw);
    return () => list.removeEventListener("change", redraw);
  }, [query]);
  return matchMedia(query).matches;
}

/** Device pixels per CSS pixel. It changes with the browser's zoom and when the window moves to another screen. */
export function usePixelRatio(): number {
  useMediaQuery(`(resolution: ${devicePixelRatio}dppx)`);
  return devicePixelRatio;
}
