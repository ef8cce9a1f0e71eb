// The change in what the whole fleet uses, as a waterfall. The server words and rounds it, as it does for a terminal.
import type { ComponentChildren } from "preact";
import { Link } from "../controls/choices";
import { useView } from "../state/use-view";
import { formatSpan } from "../text/time";
import { SIDE_TITLES, SIDES, type Bill, type BillPart } from "./answers";
import "./bill.css";
import type { OnHover } from "./findings";
import { waterfall, type Fall } from "./waterfall";

const withMinus = (text: string) => text.replace(/(^|\s)-(?=\d)/g, "$1−");

/** What is rounded to nothing has no direction. */
function direction(printed: string): string {
  return printed.startsWith("+") ? "up" : printed.startsWith("-") ? "down" : "unsure";
}

export function BillPanel({ bill, busy, onHover }: { bill: Bill; busy: boolean; onHover: OnHover }) {
  const { parts, printed, printed_percent, printed_unit: unit } = bill;
  const { steps, whole } = waterfall(
    parts.map((part) => Number(part.printed)),
    Number(bill.base.printed),
  );
  return (
    <section class="panel bill" aria-label="Bill" aria-busy={busy}>
      <div class="bill-summary">
        <p class="muted">The whole fleet</p>
        <h2>{bill.headline}</h2>
        <dl>
          {SIDES.map((side) => (
            <div key={side}>
              <dt>{SIDE_TITLES[side]}</dt>
              <dd class="muted clip">{formatSpan(bill[side].from, bill[side].to)}</dd>
              <dd class="number">
                {bill[side].printed} {unit}
              </dd>
            </div>
          ))}
        </dl>
        {bill.empty_side && <p>The service was not running then, or was not profiled. No functions can be compared.</p>}
      </div>
      <table style={{ "--base": `${100 * whole.from}%` }}>
        <tbody>
          {parts.map((part, index) => (
            <PartRow key={part.kind + part.function} part={part} fall={steps[index]} onHover={onHover} />
          ))}
        </tbody>
        <tfoot>
          <tr class={direction(printed)}>
            <Cells fall={whole} printed={printed} percent={printed_percent}>
              <strong>In all</strong> <span class="muted">{unit}</span>
            </Cells>
          </tr>
        </tfoot>
      </table>
    </section>
  );
}

function PartRow({ part, fall, onHover }: { part: BillPart; fall: Fall; onHover: OnHover }) {
  const { view } = useView();
  const { function: name, kind, title, note } = part;
  const label = (
    <>
      <strong>{title}</strong> <span class="muted">{withMinus(note)}</span>
    </>
  );
  return (
    <tr
      class={`${kind === "unexplained" ? "unsure" : direction(part.printed)} of-${kind}`}
      title={[name ?? title, note].filter(Boolean).join(": ")}
      onPointerEnter={() => onHover(name === undefined ? null : new Set([name]))}
      onPointerLeave={() => onHover(null)}
    >
      <Cells fall={fall} printed={part.printed} percent={part.printed_percent}>
        {name === undefined ? (
          label
        ) : (
          <Link current={view.function === name} to={{ function: view.function === name ? "" : name }}>
            {label}
          </Link>
        )}
      </Cells>
    </tr>
  );
}

interface CellsProps {
  fall: Fall;
  printed: string;
  percent: string;
  children: ComponentChildren;
}

function Cells({ fall: { from, to }, printed, percent, children }: CellsProps) {
  return (
    <>
      <th scope="row" class="clip">
        {children}
      </th>
      <td class="fall" aria-hidden="true">
        <b style={{ left: `${100 * to}%` }} />
        {from !== to && <i style={{ left: `${100 * Math.min(from, to)}%`, width: `${100 * Math.abs(to - from)}%` }} />}
      </td>
      <td class="number amount">{withMinus(printed)}</td>
      <td class="number muted">{withMinus(percent)}</td>
    </>
  );
}
