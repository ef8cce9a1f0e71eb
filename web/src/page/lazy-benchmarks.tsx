import { useErrorBoundary } from "preact/hooks";
import type { DataSource } from "../data/source";
import { useLoad } from "../data/use-load";
import { EmptyState } from "./empty-state";

/**
 * The stored runs, or the LNT profiles that `source` was read from. Most people never open either, so the first load
 * goes without their script.
 */
export function LazyBenchmarks({ source }: { source: DataSource }) {
  const { value, error } = useLoad(null, () => import("../benchmarks/benchmarks"));
  // The script of a server that was upgraded since this page was loaded fails as soon as it draws.
  const fault: unknown = useErrorBoundary((cause) => reportError(cause))[0];
  if (value && !fault)
    return source.lntFiles ? <value.FilesView files={source.lntFiles} title={source.title} /> : <value.Benchmarks />;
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
