import { Picker, type Option } from "../controls/choices";
import { originOf, serviceOf, serviceQuery } from "../data/selector";
import type { DataSource } from "../data/source";
import { useView } from "../state/use-view";
import { exploring } from "../state/view";
import { orderTypes, typeTitle } from "../text/type-names";
import type { Question } from "./context";
import { LabelFilters } from "./label-filters";
import { SelectorInput } from "./selector-input";
import { ShareMenu } from "./share-menu";

const MOMENTS: Option[] = [
  ["", "Average"],
  ["last", "Last snapshot"],
  ["peak", "Peak snapshot"],
];

/** `question` is what loaded last, and the view may be ahead of it. */
export function QueryBar({ source, question }: { source: DataSource; question: Question | null }) {
  const { view, update } = useView();
  const service = serviceOf(view.query);
  const services = question?.services.map(({ name }): Option => [name, name]) ?? [];
  const type = question?.types.find(({ id }) => id === question.selection.type);

  function choose(query: string) {
    const { from, to } = originOf(query) === originOf(view.query) ? view : exploring(query, view);
    update({ query, from, to });
  }

  return (
    <div class="query-bar">
      {source.store && (service !== "" || services.length > 0) && (
        <Picker
          label="Service"
          value={service}
          options={service ? services : [["", originOf(view.query) ? "Service" : "Any service"], ...services]}
          onChange={(name) => update(exploring(serviceQuery(name), view))}
        />
      )}
      {question && question.selection.type !== "" && (
        <Picker
          label="Type"
          value={question.selection.type}
          options={orderTypes(question.types.map(({ id }) => id)).map((id) => [id, typeTitle(id)])}
          onChange={(id) => update({ type: id })}
        />
      )}
      {source.store && type?.kind === "gauge" && (
        <Picker label="Moment" value={view.at} options={MOMENTS} onChange={(at) => update({ at })} />
      )}
      {source.store || question?.labels.length ? (
        <SelectorInput source={source} query={view.query} onChoose={choose} />
      ) : (
        <span class="grow" />
      )}
      {question && <LabelFilters question={question} />}
      {question && <ShareMenu question={question} />}
    </div>
  );
}
