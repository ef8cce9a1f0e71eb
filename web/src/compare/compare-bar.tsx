import { Picker, type Option } from "../controls/choices";
import { Share, type Download } from "../controls/share";
import { serviceOf, serviceQuery } from "../data/selector";
import type { DataSource, Store } from "../data/source";
import type { Question } from "../explore/context";
import { useView } from "../state/use-view";
import { exploring } from "../state/view";
import { orderTypes, typeTitle } from "../text/type-names";
import type { Report } from "./answers";
import { leadingQuery } from "./first-sides";
import { Sides } from "./sides";
import { NO_FILES, type CompareSource, type DiffFormat, type SideFiles } from "./source";

const SCALES: Option[] = [
  ["rate", "Per second and process"],
  ["work", "Per unit of work"],
  ["share", "As shares"],
  ["raw", "Raw totals"],
];

const DOWNLOADS: Download<DiffFormat>[] = [
  ["svg", "SVG flame graph", ".svg"],
  ["html", "HTML with this viewer", ".html"],
  ["markdown", "Findings for a pull request", ".md"],
];

export interface BarProps {
  source: DataSource;
  store: Store;
  question: Question | null;
  files: SideFiles;
  onFiles: (files: SideFiles) => void;
}

export function CompareBar(props: BarProps & { report: Report | null; compared: CompareSource | null }) {
  const { question, files, onFiles, report, compared } = props;
  const { view, update } = useView();
  const hasFiles = files.base.length + files.target.length > 0;
  const types = (hasFiles ? report?.types : question?.types.map(({ id }) => id)) ?? [];
  const type = hasFiles ? (report?.type ?? view.type) : question?.selection.type;
  const service = serviceOf(leadingQuery(view));
  const services = question?.services.map(({ name }): Option => [name, name]) ?? [];

  function chooseService(name: string) {
    onFiles(NO_FILES);
    update({ ...exploring(serviceQuery(name), view), page: "compare" });
  }

  return (
    <>
      <div class="query-bar">
        {services.length > 0 && service && (
          <Picker label="Service" value={service} options={services} onChange={chooseService} />
        )}
        {type && (
          <Picker
            label="Type"
            value={type}
            options={orderTypes(types).map((id) => [id, typeTitle(id)])}
            onChange={(id) => update({ type: id })}
          />
        )}
        <Picker
          label="Scale"
          value={view.scale || (report?.scale ?? "rate")}
          options={SCALES}
          onChange={(scale) => update({ scale })}
        />
        {(view.scale === "work" || view.work) && (
          <input
            class="control"
            aria-label="Units of work"
            title="In a run of the base and of the target. Stored request counts are used without it."
            placeholder="Work: 3553,8237"
            defaultValue={view.work}
            onChange={(event) => update({ work: event.currentTarget.value.trim() })}
          />
        )}
        <span class="grow" />
        {compared && question && (
          <Share
            times={question}
            hasLink={!hasFiles}
            downloads={DOWNLOADS}
            fileName="diff"
            contentOf={(format) => compared.download!(format)}
          />
        )}
      </div>
      <Sides {...props} />
    </>
  );
}
