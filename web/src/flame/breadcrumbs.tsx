import { ActionButtons } from "../explore/actions";
import { displayName } from "../text/function-names";
import { lineage, nameOf, ROOT, zoomPath, type FlameTree } from "./tree";
import type { SetZoom } from "./use-navigation";

// Callers further up than these are still one click away, in the graph.
const NEAREST_FRAMES = 3;

interface Props {
  tree: FlameTree;
  node: number;
  isZoomed: boolean;
  onZoom: SetZoom;
}

export function Breadcrumbs({ tree, node, isZoomed, onZoom }: Props) {
  const frames = lineage(tree, node).slice(1);
  return (
    <>
      <nav class="breadcrumbs" aria-label="Zoom">
        {isZoomed ? (
          <button class="control small" onClick={() => onZoom("")}>
            Reset zoom
          </button>
        ) : (
          <span class="muted clip">Click a frame to zoom in, or walk with the arrow keys</span>
        )}
        {frames.length > NEAREST_FRAMES && <span class="crumb skipped">…</span>}
        {frames.slice(-NEAREST_FRAMES).map((at) => (
          <button
            key={at}
            class="crumb"
            title={nameOf(tree, at)}
            aria-current={at === node}
            onClick={() => onZoom(zoomPath(tree, at))}
          >
            {displayName(nameOf(tree, at))}
          </button>
        ))}
      </nav>
      {node !== ROOT && <ActionButtons name={nameOf(tree, node)} without="x" />}
    </>
  );
}
