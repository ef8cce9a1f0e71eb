import { displayName } from "../text/function-names";
import { lineage, nameOf, ROOT, type FlameTree } from "./tree";

// Callers further up than these are still one click away, in the graph.
const NEAREST_FRAMES = 3;

interface Props {
  tree: FlameTree;
  focus: number;
  onZoom: (node: number) => void;
}

export function Breadcrumbs({ tree, focus, onZoom }: Props) {
  const frames = lineage(tree, focus).slice(1);
  return (
    <nav class="breadcrumbs" aria-label="Zoom">
      {focus === ROOT ? (
        <span class="muted">Click a frame to zoom in</span>
      ) : (
        <button class="control" onClick={() => onZoom(ROOT)}>
          Reset zoom <kbd>Esc</kbd>
        </button>
      )}
      {frames.length > NEAREST_FRAMES && <span class="crumb skipped">…</span>}
      {frames.slice(-NEAREST_FRAMES).map((node) => (
        <button
          key={node}
          class="crumb"
          title={nameOf(tree, node)}
          aria-current={node === focus}
          onClick={() => onZoom(node)}
        >
          {displayName(nameOf(tree, node))}
        </button>
      ))}
    </nav>
  );
}
