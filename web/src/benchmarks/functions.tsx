import { useMemo } from "preact/hooks";
import { amountOf, formatAmount, formatBoth, type Values } from "../instructions/code";
import { shorterForms } from "../text/function-names";
import { formatShare, formatValue } from "../text/quantity";
import type { FunctionChange, FunctionChanges, FunctionCost, Functions } from "./answers";
import { Bar, largest, Relative } from "./figures";
import { openingFunction, titleOf } from "./places";
import { Table, type Column } from "./table";

const NAME_WIDTH = 110;

const linkOf = ({ name }: { name: string }) => openingFunction(name);

/** `chosen` is the name of the function whose instructions are shown. */
export function FunctionTable({ answer, values, chosen }: { answer: Functions; values: Values; chosen?: string }) {
  const { functions, counter, unit } = answer;
  const most = useMemo(() => largest(functions.map(({ share }) => share)), [answer]);
  const columns = useMemo(
    (): Column<FunctionCost>[] => [
      {
        id: "length",
        title: "Length",
        hint: "In instructions",
        width: 68,
        rank: ({ length }) => length,
        cell: ({ length }) => <span class="muted">{length.toLocaleString("en")}</span>,
      },
      {
        id: "cost",
        title: values === "share" ? "Share" : "Count",
        hint: `Of ${titleOf(counter)}, in the function itself`,
        width: 84,
        rank: ({ share }) => share,
        cell: (cost) => (
          <Bar length={cost.share / most} hint={formatBoth(cost, unit)}>
            {formatAmount(cost, values, unit)}
          </Bar>
        ),
      },
    ],
    [answer, values],
  );
  return (
    <Table
      heading="Functions"
      rows={functions}
      columns={columns}
      nameWidth={NAME_WIDTH}
      usualOrder="cost"
      formsOf={shorterForms}
      linkOf={linkOf}
      badgeOf={() => null}
      chosen={functions.find(({ name }) => name === chosen)}
    />
  );
}

function changeColumns({ functions, values, unit }: FunctionChanges): Column<FunctionChange>[] {
  const sideColumn = (side: "base" | "target", title: string): Column<FunctionChange> => ({
    id: side,
    title,
    width: 56,
    rank: (row) => row[side]?.share ?? null,
    cell: ({ [side]: cost }) => (
      <span class="muted" title={cost ? formatBoth(cost, unit) : undefined}>
        {cost ? formatAmount(cost, values, unit) : "–"}
      </span>
    ),
  });
  const most = largest(functions.map(({ delta }) => delta));
  const change = ({ base, target, delta }: FunctionChange) => {
    const [before, after] = [base, target].map((cost) => (cost ? amountOf(cost, values) : 0));
    const size = values === "share" ? formatShare(Math.abs(delta), 1) : formatValue(Math.abs(delta), unit);
    return (
      <Bar length={delta / most}>
        <div class={`change-cell ${delta > 0 ? "up" : "down"}`}>
          <span class="clip">{delta !== 0 && (delta > 0 ? "+" : "−") + size}</span>
          <Relative base={before} target={after} />
        </div>
      </Bar>
    );
  };
  return [
    sideColumn("base", "Base"),
    sideColumn("target", "Target"),
    {
      id: "change",
      title: "Change",
      hint: "In either direction",
      width: 114,
      rank: ({ delta }) => Math.abs(delta),
      cell: change,
    },
  ];
}

/** The functions of two profiles, matched. */
export function ChangeTable({ answer, chosen }: { answer: FunctionChanges; chosen?: string }) {
  const columns = useMemo(() => changeColumns(answer), [answer]);
  return (
    <Table
      heading="Functions"
      rows={answer.functions}
      columns={columns}
      nameWidth={NAME_WIDTH}
      usualOrder="change"
      namesOf={({ name, base }) => [name, base?.name ?? name]}
      formsOf={shorterForms}
      linkOf={linkOf}
      badgeOf={({ match, base }) => (match === "renamed" ? { text: "renamed", hint: `It was ${base!.name}` } : null)}
      chosen={answer.functions.find(({ name }) => name === chosen)}
    />
  );
}
