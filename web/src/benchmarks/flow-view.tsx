import { useMemo } from "preact/hooks";
import { Zoomable } from "../callgraph/zoomable";
import { formatAmount, formatBoth, type Values } from "../instructions/code";
import { stopAt, type Sheet, type Side } from "../instructions/sheet";
import { formatCount, formatShare } from "../text/quantity";
import { arrangeFlow, LINE_HEIGHT, TITLE_HEIGHT, type Flow } from "./flow";

interface Props {
  sheet: Sheet;
  /** The index of the side. */
  index: number;
  row: number;
  onChoose: (row: number) => void;
}

/** The control-flow graph of one side. It is centred on the block that the cursor is in, or nearest to. */
export function FlowView({ sheet, index, row, onChoose }: Props) {
  const side = sheet.sides[index];
  const { code } = side;
  const flow = useMemo(() => arrangeFlow(code), [code]);
  if (flow.boxes.length === 0) return <p class="placeholder">It has nothing but padding.</p>;

  const stop = stopAt(sheet, row);
  const loop = stop?.loops[index] ?? null;
  const distance = ({ block }: Flow["boxes"][number]) => {
    const { first, length } = code.blocks[block];
    const aim = loop !== null && stop?.first === row ? side.rowOf[code.loops[loop].first] : row;
    return Math.max(side.rowOf[first] - aim, aim - side.rowOf[first + length - 1], 0);
  };
  const current = flow.boxes.reduce((best, box) => (distance(box) < distance(best) ? box : best));
  const shown = flow.boxes.reduce((sum, { block }) => sum + code.blocks[block].share, 0);
  return (
    <>
      {flow.boxes.some(({ isCut }) => isCut) || flow.boxes.length < flow.blockCount ? (
        <div class="notice" role="status">
          {flow.boxes.length < flow.blockCount
            ? `Too large to draw whole. These are the hottest blocks and their neighbours: ${flow.boxes.length} of ` +
              `${formatCount(flow.blockCount, "block")}, with ${formatShare(shown, 1)} of the function. `
            : "It has too many edges to draw them all. "}
          A dashed block has edges that are left out.
        </div>
      ) : null}
      <Zoomable size={flow} focus={{ x: current.x + current.width / 2, y: current.y + current.height / 2 }}>
        {(scale) => (
          <svg
            class="flow"
            role="group"
            aria-label="Control flow"
            viewBox={`0 0 ${flow.width} ${flow.height}`}
            width={flow.width * scale}
            height={flow.height * scale}
          >
            <Background flow={flow} side={side} values={sheet.values} currentLoop={loop} />
            {flow.boxes.map((box) => (
              <Box
                key={box.block}
                box={box}
                side={side}
                sheet={sheet}
                isCurrent={box === current}
                onChoose={onChoose}
              />
            ))}
          </svg>
        )}
      </Zoomable>
    </>
  );
}

interface BackgroundProps {
  flow: Flow;
  side: Side;
  values: Values;
  currentLoop: number | null;
}

function Background({ flow, side: { code }, values, currentLoop }: BackgroundProps) {
  return (
    <>
      {["flow-head", "flow-head-back"].map((id) => (
        <marker
          key={id}
          id={id}
          viewBox="0 0 8 8"
          refX="7"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0l8 4-8 4z" />
        </marker>
      ))}
      {flow.frames.map(({ loop, x, y, width, height }) => (
        <rect
          key={loop}
          class={`flow-loop${loop === currentLoop ? " current" : ""}`}
          {...{ x, y, width, height }}
          rx="10"
        />
      ))}
      {flow.arrows.map(({ edge, path }, index) => (
        <path key={index} class={`flow-edge ${edge.kind}${edge.back ? " back" : ""}`} d={path} />
      ))}
      {flow.frames.map(({ loop, x, y }) => (
        <text key={loop} class="flow-loop-name" x={x + 9} y={y + 13}>
          loop {code.loops[loop].share !== 0 && formatAmount(code.loops[loop], values, code.unit)}
        </text>
      ))}
    </>
  );
}

interface BoxProps extends Pick<Props, "sheet" | "onChoose"> {
  box: Flow["boxes"][number];
  side: Side;
  isCurrent: boolean;
}

function Box({ box, side: { code, rowOf }, sheet, isCurrent, onChoose }: BoxProps) {
  const { x, y, width, height, lines, isCut } = box;
  const block = code.blocks[box.block];
  const { address } = code.instructions[block.first];
  const choose = () => onChoose(rowOf[block.first]);
  const weight = Math.sqrt(Math.min(1, Math.abs(block.share)));
  const label = `Block at ${address}: ${formatCount(block.length, "instruction")}, ${formatBoth(block, code.unit)}`;
  return (
    <g
      class={`flow-block${isCut ? " cut" : ""}`}
      role="button"
      aria-label={label}
      aria-current={isCurrent ? "true" : undefined}
      tabindex={0}
      transform={`translate(${x} ${y})`}
      style={{ "--heat": weight }}
      onClick={choose}
      onKeyDown={({ key }) => key === "Enter" && choose()}
    >
      <title>{label}</title>
      <rect class="flow-body" width={width} height={height} rx="6" />
      <path class="flow-title" d={`M0 ${TITLE_HEIGHT}V6q0-6 6-6H${width - 6}q6 0 6 6V${TITLE_HEIGHT}z`} />
      <text class="flow-address" x="9" y="15">
        {address}
        {box.block === 0 && " entry"}
      </text>
      <text class="flow-cost" x={width - 9} y="15">
        {block.share !== 0 && formatAmount(block, sheet.values, code.unit)}
      </text>
      {lines.map(({ instruction, text }, index) => {
        const top = TITLE_HEIGHT + 4 + index * LINE_HEIGHT;
        const share = instruction === null ? 0 : Math.min(1, Math.abs(code.instructions[instruction].share));
        return (
          <g key={index}>
            {share > 0 && (
              <rect class="flow-bar" y={top + 1} width={Math.max(2, width * share)} height={LINE_HEIGHT - 2} />
            )}
            <text class={instruction === null ? "flow-gap" : "flow-line"} x="9" y={top + 11}>
              {text}
            </text>
          </g>
        );
      })}
      <rect class="flow-outline" width={width} height={height} rx="6" />
    </g>
  );
}
