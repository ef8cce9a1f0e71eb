import { useState } from "preact/hooks";
import { Menu } from "../controls/popup";
import { formatAmount } from "../instructions/code";
import { useView } from "../state/use-view";
import { displayName, searchFor } from "../text/function-names";
import type { FunctionChanges } from "./answers";
import { asParameter, titleOf } from "./places";

// A search reaches the others.
const MOST_ITEMS = 30;

/** Sets the target's function `name` against any of the base's, such as the one that it was split off from. */
export function Pairing({ changes, name }: { changes: FunctionChanges; name: string }) {
  const { view, update } = useView();
  return (
    <Menu label="Functions of the base" button={view.base_function ? "Paired by hand" : "Pair with"}>
      {(close) => (
        <Candidates
          changes={changes}
          onChoose={(base_function) => {
            close();
            update({ function: asParameter(name), base_function, row: "" });
          }}
        />
      )}
    </Menu>
  );
}

function Candidates({ changes, onChoose }: { changes: FunctionChanges; onChoose: (parameter: string) => void }) {
  const { base_function } = useView().view;
  const [search, setSearch] = useState("");
  const isMatch = searchFor(search);
  const functions = changes.functions
    .flatMap(({ base }) => (base && isMatch(base.name) ? [base] : []))
    .sort((a, b) => b.share - a.share);
  return (
    <>
      <input
        class="control"
        type="search"
        placeholder="A function of the base"
        aria-label="Search the base"
        spellcheck={false}
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
        onKeyDown={({ key }) => key === "Enter" && functions.length > 0 && onChoose(asParameter(functions[0].name))}
      />
      {base_function && (
        <button class="item" onClick={() => onChoose("")}>
          Back to its own match
        </button>
      )}
      {functions.slice(0, MOST_ITEMS).map((cost) => (
        <button
          key={cost.name}
          class="item switch"
          title={cost.name}
          aria-pressed={asParameter(cost.name) === base_function}
          onClick={() => onChoose(asParameter(cost.name))}
        >
          <span class="clip">{displayName(titleOf(cost.name))}</span>
          <small class="muted">{formatAmount(cost, changes.values, changes.unit)}</small>
        </button>
      ))}
      {functions.length === 0 && <p class="muted">No function matches.</p>}
      {functions.length > MOST_ITEMS && <p class="muted">Type to find the others.</p>}
    </>
  );
}
