import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton, Segments } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import type { Top } from "../data/answers";
import type { Store, Subject } from "../data/source";
import type { Loaded } from "../data/use-load";
import { ActionButtons } from "../explore/actions";
import type { Question } from "../explore/context";
import { useView } from "../state/use-view";
import { displayName, shortPath } from "../text/function-names";
import { formatCost, shareOf } from "../text/quantity";
import { categoryTitle, typePhrase } from "../text/type-names";
import { History, OverlayPicker, useHistory } from "../timeline/history";
import { BreakdownSection } from "./breakdown";
import "./function.css";
import { InstructionsElsewhere, InstructionsSection } from "./instructions";
import { AllocationSites, Callers } from "./neighbours";
import { Section } from "./section";
import { SourceSection } from "./source";

interface Props {
  question: Question;
  top: Loaded<Top>;
}

/** All about one function, or one category of work. */
export function FunctionPanel({ question, top }: Props) {
  const { view, update } = useView();
  const name = view.function;
  const earlier = top.value?.matches?.filter(({ base, target }) => base !== null && target === name) ?? [];
  // The name of a closure that was renumbered is another's now, so it cannot stand for this one.
  const isTaken = earlier.some(({ kind }) => kind === "renumbered");
  const aliases = earlier.map(({ base }) => base!);
  const subject: Subject = name ? { function: name, aliases: isTaken ? [] : aliases } : { category: view.category };
  const { store, instructions } = question.source;
  const row = top.value?.functions.find((candidate) => candidate.name === name);
  const body = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => body.current!.scrollTo(0, 0), [name, view.category]);
  return (
    <section class="panel function-panel" aria-label="Details">
      <header>
        <div class="grow">
          <h2 title={name}>{name ? displayName(name) : categoryTitle(view.category)}</h2>
          {row?.file && !row.file.startsWith("(") && (
            <div class="muted clip file-name" title={row.file}>
              {shortPath(row.file)}
            </div>
          )}
        </div>
        {name && <ActionButtons name={name} without="ix" />}
        <IconButton icon="close" label="Close" onClick={() => update({ function: "", category: "" })} />
      </header>
      {/* The key keeps one function's figures from ever standing under another's name. */}
      <div ref={body} class="scrolls">
        <div key={JSON.stringify(subject)}>
          <LoadedPart loaded={top}>
            {(value) => <Saving top={value} subject={subject} type={question.selection.type} />}
          </LoadedPart>
          {aliases.length > 0 && (
            <p class="section-note">
              Earlier versions called it {aliases.map(displayName).join(", ")}.{" "}
              {isTaken ? "All below goes by the name alone." : "The history and the breakdown have that too."}
            </p>
          )}
          {store && <HistorySection question={question} store={store} subject={subject} />}
          {["gc", "allocation"].includes(subject.category ?? "") && <AllocationSites question={question} />}
          <BreakdownSection question={question} subject={subject} />
          {name && <SourceSection question={question} name={name} />}
          {name && instructions && <InstructionsSection question={question} name={name} ask={instructions} />}
          {row && !instructions && <InstructionsElsewhere name={name} file={row.file ?? ""} />}
          {name && <Callers question={question} name={name} />}
        </div>
      </div>
    </section>
  );
}

function Saving({ top, subject, type }: { top: Top; subject: Subject; type: string }) {
  const row = top.functions.find(({ name }) => name === subject.function);
  const total = row?.total ?? top.categories.find(({ name }) => name === subject.category)?.total;
  if (total === undefined) return <p class="section-note">It has no {typePhrase(type)} in this selection.</p>;
  const figure = (title: string, value: number) => (
    <div>
      <span class="muted">{title}</span>
      <span>
        <strong>{value === 0 ? "Nothing" : formatCost(value, top)}</strong>{" "}
        <span class="muted">{value !== 0 && shareOf(value, top)}</span>
      </span>
    </div>
  );
  return (
    <div class="saving">
      {figure("Removing it saves at most", total)}
      {row && figure("Of that, in its own code", row.self)}
      {!row && typeof top.rate === "number" && top.unit === "nanoseconds" && top.total !== 0 && (
        <div>
          <span class="muted">In each minute</span>
          <strong>{formatCost((60 * top.rate * total) / top.total, { ...top, rate: null })}</strong>
        </div>
      )}
    </div>
  );
}

function HistorySection({ question, store, subject }: { question: Question; store: Store; subject: Subject }) {
  const { view, update } = useView();
  const history = useHistory(question, store, subject, view.split);
  const controls = (
    <>
      <OverlayPicker history={history.value} />
      <Segments
        label="Scale"
        value={view.share ? "share" : "amount"}
        options={[
          ["amount", "Amount"],
          ["share", "Percent"],
        ]}
        onChange={(scale) => update({ share: scale === "share" })}
      />
    </>
  );
  return (
    <Section title="History" controls={controls}>
      <History label="History" loaded={history} asShare={view.share} />
    </Section>
  );
}
