import { useErrorBoundary } from "preact/hooks";
import { useLoad } from "../data/use-load";
import { EmptyState } from "./empty-state";

/** Most people never open the benchmarks, so the first load goes without their script. */
export function LazyBenchmarks() {
  const { value, error } = useLoad(null, () => import("../benchmarks/benchmarks"));
  // The script of a server that was upgraded since this page was loaded fails as soon as it draws.
  const fault: unknown = useErrorBoundary(reportError)[0];
  if (value && !fault) return <value.Benchmarks />;
  if (error === null && !fault) return <div class="progress" role="progressbar" aria-label="Loading" />;
  return (
    <main>
      <EmptyState title="Could not show the benchmarks">
        <p>The server cannot be reached, or it was upgraded since this page was loaded.</p>
        <div class="remedies">
          <button class="control" onClick={() => location.reload()}>
            Reload the page
          </button>
        </div>
      </EmptyState>
    </main>
  );
}
