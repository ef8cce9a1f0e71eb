import type { RefObject } from "preact";
import { useState } from "preact/hooks";
import type { Pointer } from "../browser/tooltip";
import { nodeAt, type Box } from "./layout";
import { nameOf, ROOT, type FlameTree } from "./tree";
import type { useNavigation } from "./use-navigation";
import { panned, scaled, type Zoom } from "./zoom";

/** The function that a menu is about, and where in the window it was asked for. */
export interface MenuPlace {
  name: string;
  x: number;
  y: number;
}

interface Options {
  tree: FlameTree;
  rows: Box[][];
  /** In CSS pixels. `top` is where the first row starts on the canvas. */
  top: number;
  width: number;
  zoom: Zoom;
  scroller: RefObject<HTMLElement | null>;
  navigation: ReturnType<typeof useNavigation>;
}

/** Hovering, clicking, the wheel and the frame's menu. The `handlers` are for the canvas. */
export function usePointer({ tree, rows, top, width, zoom, scroller, navigation }: Options) {
  const [pointer, setPointer] = useState<Pointer | null>(null);
  const [menu, setMenu] = useState<MenuPlace | null>(null);

  function nodeUnder({ clientX, clientY }: Pointer): number | null {
    const corner = scroller.current!.getBoundingClientRect();
    return nodeAt(rows, clientX - corner.left, clientY - corner.top - top);
  }

  function onPointerMove({ clientX, clientY, movementX, movementY }: PointerEvent) {
    setPointer({ clientX, clientY });
    if (movementX || movementY) navigation.dropCursor();
  }

  function onContextMenu(event: MouseEvent) {
    const node = nodeUnder(event);
    if (node === null || node === ROOT) return;
    event.preventDefault();
    setMenu({ name: nameOf(tree, node), x: event.clientX, y: event.clientY });
  }

  // A pinch comes as the wheel with Control.
  function onWheel(event: WheelEvent) {
    const isZoom = event.ctrlKey || event.metaKey;
    if (!isZoom && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    const factor = 1.01 ** Math.max(-40, Math.min(event.deltaY, 40));
    navigation.slide(
      isZoom ? scaled(zoom.slice, factor, event.offsetX / width) : panned(zoom.slice, event.deltaX / width),
    );
  }

  const onPointerLeave = () => setPointer(null);
  const onClick = (event: MouseEvent) => navigation.zoomTo(nodeUnder(event));
  return {
    pointer,
    hovered: pointer && !menu ? nodeUnder(pointer) : null,
    menu,
    closeMenu: () => setMenu(null),
    handlers: { onPointerMove, onPointerLeave, onClick, onContextMenu, onWheel },
  };
}
