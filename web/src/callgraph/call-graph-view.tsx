import { useMemo, useState } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { useDarkTheme } from "../browser/theme";
import { Tooltip, type Pointer } from "../browser/tooltip";
import { Picker } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import type { CallGraph } from "../data/answers";
import { actionKeys, inspecting } from "../explore/actions";
import { useAnswer, type Question } from "../explore/context";
import { Meaning } from "../flame/caption";
import { DARK, functionColour, LIGHT, textOn } from "../flame/colours";
import { CostRows } from "../flame/frame-details";
import { useView } from "../state/use-view";
import { searchFor } from "../text/function-names";
import { shareOf } from "../text/quantity";
import { arrange, BOX_HEIGHT, type Arrangement } from "./arrange";
import { Zoomable } from "./zoomable";

const SIZES = ["12", "24", "48", "96"];
const USUAL_SIZE = "24";

interface Props {
  question: Question;
  hovered: Set<string> | null;
}

export function CallGraphView({ question, hovered }: Props) {
  const { view, update } = useView();
  const size = SIZES.includes(view.nodes) ? view.nodes : USUAL_SIZE;
  const folding = { recursion: view.recursion, frameworks: view.frameworks };
  const loaded = useAnswer(question, [folding, size], async (signal) => {
    const graph = await question.source.callGraph(question.selection, folding, Number(size), signal);
    return { graph, type: question.selection.type, arrangement: arrange(graph) };
  });
  return (
    <LoadedPart loaded={loaded}>
      {({ graph, type, arrangement }) => (
        <>
          <p class="caption graph-caption">
            <span>
              Arrows carry <Meaning summary={graph} type={type} question={question} /> Dashed ones skip functions that
              only pass work on.
            </span>
            <Picker
              quiet
              label="Functions"
              value={size}
              options={SIZES.map((count) => [count, `${count} functions`])}
              onChange={(nodes) => update({ nodes })}
            />
          </p>
          {graph.functions.length > 0 ? (
            // It opens on the heaviest function.
            <Zoomable size={arrangement} focus={{ x: arrangement.boxes[0].x }}>
              {(scale) => <Drawing graph={graph} arrangement={arrangement} hovered={hovered} scale={scale} />}
            </Zoomable>
          ) : (
            <p class="placeholder">There are no functions here.</p>
          )}
        </>
      )}
    </LoadedPart>
  );
}

interface DrawingProps extends Pick<Props, "hovered"> {
  graph: CallGraph;
  arrangement: Arrangement;
  scale: number;
}

function Drawing({ graph, arrangement, hovered, scale }: DrawingProps) {
  const state = useView();
  const { view, update } = state;
  const theme = useDarkTheme() ? DARK : LIGHT;
  const [over, setOver] = useState<{ name: string; at: Pointer } | null>(null);
  const overIndex = graph.functions.findIndex(({ name }) => name === over?.name);
  const overCost = graph.functions[overIndex] as CallGraph["functions"][number] | undefined;
  useKeys(over ? actionKeys(over.name, state) : {});
  const isMatch = useMemo(() => searchFor(view.search), [view.search]);

  function colourOf({ name, package: packageName }: CallGraph["functions"][number]): string {
    if (hovered ?? view.search) return (hovered?.has(name) ?? isMatch(name)) ? theme.picked : theme.faded;
    return name === view.function ? theme.text : functionColour(name, packageName, theme);
  }

  const { width, height, boxes, arrows } = arrangement;
  return (
    <>
      <svg
        role="group"
        aria-label="Call graph"
        viewBox={`0 0 ${width} ${height}`}
        width={width * scale}
        height={height * scale}
      >
        <marker
          id="arrowhead"
          viewBox="0 0 8 8"
          refX="7"
          refY="4"
          markerWidth="10"
          markerHeight="10"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0l8 4-8 4z" />
        </marker>
        {arrows.map(({ call, path, at }) => (
          <g
            key={`${call.caller} ${call.callee}`}
            class={[call.caller, call.callee].includes(overIndex) ? "call lit" : "call"}
          >
            <path
              d={path}
              stroke-width={1 + 5 * Math.min(1, Math.sqrt(Math.abs(call.total / graph.total) || 0))}
              stroke-dasharray={call.indirect ? "6 4" : undefined}
            />
            <text x={at.x} y={at.y + 4}>
              {shareOf(call.total, graph)}
            </text>
          </g>
        ))}
        {graph.functions.map((cost, index) => (
          <g
            key={cost.name}
            class="function-box"
            role="button"
            aria-label={cost.name}
            tabindex={0}
            transform={`translate(${boxes[index].x} ${boxes[index].y})`}
            style={{ color: textOn(colourOf(cost), theme) }}
            onPointerMove={({ clientX, clientY }) => setOver({ name: cost.name, at: { clientX, clientY } })}
            onPointerLeave={() => setOver(null)}
            onClick={() => update(inspecting(cost.name))}
            onKeyDown={({ key }) => key === "Enter" && update(inspecting(cost.name))}
          >
            <rect
              x={-boxes[index].width / 2}
              y={-BOX_HEIGHT / 2}
              width={boxes[index].width}
              height={BOX_HEIGHT}
              rx="6"
              style={{ fill: colourOf(cost) }}
            />
            <text y="-3">{boxes[index].label}</text>
            <text y="12" class="function-cost">
              {shareOf(cost.total, graph)}
              {cost.self !== 0 && `, ${shareOf(cost.self, graph)} self`}
            </text>
          </g>
        ))}
      </svg>
      {over && overCost && (
        <Tooltip at={over.at}>
          <strong>{over.name}</strong>
          <CostRows
            rows={[
              ["Total", overCost.total],
              ["Self", overCost.self],
            ]}
            summary={graph}
          />
        </Tooltip>
      )}
    </>
  );
}
