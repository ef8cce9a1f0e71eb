// Short lists that lead from the panel to other functions.
import { Link } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import type { Summary } from "../data/answers";
import { inspecting } from "../explore/actions";
import { useAnswer, type Question } from "../explore/context";
import { buildTree, childrenOf, nameOf } from "../flame/tree";
import type { View } from "../state/view";
import { displayName } from "../text/function-names";
import { formatCost, formatShare, shareOf } from "../text/quantity";
import { BarRow, Section } from "./section";

const MOST_ROWS = 6;
// Of a graph of callers. A caller of any weight is among so many, unless the stacks above are very deep.
const CALLER_NODES = 2000;

interface RankingProps {
  rows: { name: string; value: number }[];
  summary: Summary;
  shareText: (value: number) => string;
  to?: Partial<View>;
}

function Ranking({ rows, summary, shareText, to }: RankingProps) {
  return (
    <>
      {rows.map(({ name, value }) => (
        <BarRow
          key={name}
          name={displayName(name)}
          hint={name}
          to={{ ...to, ...inspecting(name) }}
          length={value / rows[0].value}
          figures={[formatCost(value, summary), shareText(value)]}
        />
      ))}
    </>
  );
}

export function Callers({ question, name }: { question: Question; name: string }) {
  const loaded = useAnswer(question, name, async (signal) => {
    const graph = await question.source.flameGraph(
      question.selection,
      { root: name, invert: true, maxNodes: CALLER_NODES },
      signal,
    );
    const tree = buildTree(graph, true);
    const callers = tree.parent.length > 1 ? childrenOf(tree, 1).slice(0, MOST_ROWS) : [];
    return { graph, rows: callers.map((node) => ({ name: nameOf(tree, node), value: tree.total[node] })) };
  });
  if (loaded.value?.rows.length === 0) return null;
  return (
    <Section title="Called from">
      <LoadedPart loaded={loaded}>
        {({ graph, rows }) => (
          <Ranking rows={rows} summary={graph} shareText={(value) => formatShare(value, graph.nodes.total[0])} />
        )}
      </LoadedPart>
    </Section>
  );
}

// What Go and the JVM's profilers call the bytes that were allocated.
const ALLOCATED = /^alloc_(space|in_new_tlab_bytes|size)$|ObjectAllocation.*(weight|size)/i;

/** The collector's work comes from what is allocated, so that is where it can be cut. */
export function AllocationSites({ question }: { question: Question }) {
  const type = question.types.find((candidate) => candidate.unit === "bytes" && ALLOCATED.test(candidate.type))?.id;
  const to: Partial<View> = {
    type,
    category: "",
    tab: "flame",
    group: "function",
    sort: "self",
    reverse: false,
    zoom: "",
    focus: "",
  };
  const loaded = useAnswer(question, type, (signal) =>
    type
      ? question.source.top({ ...question.scope, type }, { group: "function", limit: MOST_ROWS }, signal)
      : Promise.resolve(null),
  );
  const all = type && (
    <Link class="control small" to={to}>
      See all allocation sites
    </Link>
  );
  return (
    <Section title="Allocation sites" controls={all}>
      {type ? (
        <LoadedPart loaded={loaded}>
          {(top) => (
            <Ranking
              rows={top.functions.filter(({ self }) => self !== 0).map(({ name, self }) => ({ name, value: self }))}
              summary={top}
              shareText={(value) => shareOf(value, top)}
              to={to}
            />
          )}
        </LoadedPart>
      ) : (
        <p class="section-note">There is no profile of allocations here, which would show what causes this work.</p>
      )}
    </Section>
  );
}
