import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useViewport } from "../browser/hooks";
import { useKeys } from "../browser/keys";
import { IconButton } from "../controls/choices";
import "./call-graph.css";

// Below this scale the names cannot be read, so the graph scrolls instead.
const SMALLEST_AT_FIRST = 0.75;

interface Props {
  /** In CSS pixels, at full size. */
  size: { width: number; height: number };
  /** The point that is kept in the middle. Without `y`, the graph stays at the height that it was scrolled to. */
  focus: { x: number; y?: number };
  children: (scale: number) => ComponentChildren;
}

/** A drawing that is dragged and zoomed. Of several on a page, the keys go to the one under the pointer. */
export function Zoomable({ size, focus, children }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const { width, height } = useViewport(scroller);
  const [chosenScale, setScale] = useState<number | null>(null);
  const scale = chosenScale ?? Math.min(1, Math.max(SMALLEST_AT_FIRST, (width - 2) / size.width));
  const scaleBy = (factor: number) => () => setScale(Math.min(Math.max(scale * factor, 0.1), 2.5));
  const fit = () => setScale(Math.min(1, (width - 12) / size.width, (height - 12) / size.height));
  const hasKeys = () => [null, scroller.current].includes(document.querySelector(".call-graph-scroller:hover"));
  useKeys({ "+": scaleBy(1.25), "=": scaleBy(1.25), "-": scaleBy(0.8), "0": fit }, hasKeys);

  // A live graph shifts a little with each refresh, which must not take the user's place away.
  const place = focus.y === undefined ? "" : `${focus.x} ${focus.y}`;
  useLayoutEffect(() => {
    const top = focus.y === undefined ? undefined : focus.y * scale - height / 2;
    scroller.current!.scrollTo({ left: focus.x * scale - width / 2, top });
  }, [width, chosenScale, place]);

  // The end of a drag is no click on what happens to be under the pointer.
  const dragged = useRef(0);
  function pan({ buttons, pointerType, movementX, movementY }: PointerEvent) {
    if (buttons !== 1 || pointerType !== "mouse") return;
    dragged.current += Math.abs(movementX) + Math.abs(movementY);
    scroller.current!.scrollBy(-movementX, -movementY);
  }
  return (
    <div class="call-graph">
      <div
        ref={scroller}
        class="call-graph-scroller"
        onPointerDown={() => (dragged.current = 0)}
        onPointerMove={pan}
        onClickCapture={(event) => dragged.current > 6 && event.stopPropagation()}
      >
        {children(scale)}
      </div>
      <div class="call-graph-tools">
        <IconButton icon="zoomIn" label="Zoom in" onClick={scaleBy(1.25)} />
        <IconButton icon="zoomOut" label="Zoom out" onClick={scaleBy(0.8)} />
        <IconButton icon="fit" label="Show all of it" onClick={fit} />
      </div>
    </div>
  );
}
