import logo from "../../static/favicon.svg";
import type { Snapshot } from "../data/snapshot";
import type { DataSource, Store, TimeRange } from "../data/source";
import { isLive, presetRange, PRESETS } from "../state/range";
import type { UpdateView } from "../state/use-view";
import { DEFAULT_VIEW, type View } from "../state/view";
import { formatValue } from "../text/quantity";
import { orderTypes, typeTitle } from "../text/type-names";
import { LabelFilters } from "./label-filters";
import "./toolbar.css";

interface Props {
  source: DataSource;
  snapshot: Snapshot | null;
  view: View;
  update: UpdateView;
}

export function Toolbar(props: Props) {
  const { store } = props.source;
  return <header class="toolbar">{store ? <StoreTools {...props} store={store} /> : <FileTools {...props} />}</header>;
}

function StoreTools({ store, snapshot, view, update }: Props & { store: Store }) {
  const service = view.service || (snapshot?.selection.service ?? "");
  return (
    <>
      <a class="brand" href="./">
        <Brand />
      </a>
      <Picker
        label="Service"
        value={service}
        options={snapshot?.services.map(({ name }) => name) ?? []}
        onChange={(service) => update({ ...DEFAULT_VIEW, service, from: view.from, to: view.to })}
      />
      <TypePicker value={view.type || (snapshot?.selection.type ?? "")} snapshot={snapshot} update={update} />
      <LabelFilters
        store={store}
        labels={snapshot?.labels ?? []}
        scope={{ ...view, service }}
        onChange={(filters) => update({ filters })}
      />
      <RangePicker range={view} onChange={update} />
      {snapshot?.reports && (
        <a class="control" href={store.exportUrl(snapshot.selection)} download>
          Download pprof
        </a>
      )}
    </>
  );
}

function FileTools({ source, snapshot, update }: Props) {
  const summary = snapshot?.reports?.flameGraph;
  return (
    <>
      <span class="brand">
        <Brand />
      </span>
      <TypePicker value={snapshot?.selection.type ?? ""} snapshot={snapshot} update={update} />
      {summary && (
        <span class="file-total">
          <strong>{formatValue(summary.total, summary.unit)}</strong>{" "}
          <span class="muted">{summary.work ? "per operation" : "in all"}</span>
        </span>
      )}
      <span class="file-title muted">{source.title}</span>
    </>
  );
}

function Brand() {
  return (
    <>
      <img src={logo} alt="" width="22" height="22" />
      Ingle
    </>
  );
}

function TypePicker({ value, snapshot, update }: Pick<Props, "snapshot" | "update"> & { value: string }) {
  const options = orderTypes(snapshot?.types.map(({ id }) => id) ?? []);
  return (
    <Picker label="Type" value={value} options={options} titleOf={typeTitle} onChange={(type) => update({ type })} />
  );
}

interface PickerProps {
  label: string;
  value: string;
  options: string[];
  titleOf?: (option: string) => string;
  onChange: (value: string) => void;
}

function Picker({ label, value, options, titleOf = (option) => option, onChange }: PickerProps) {
  if (!value) return null;
  // A link may name something that has no data in the range. It is still what is chosen.
  const choices = options.includes(value) ? options : [value, ...options];
  return (
    <select
      class="control dropdown"
      aria-label={label}
      title={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {choices.map((option) => (
        <option key={option} value={option}>
          {titleOf(option)}
        </option>
      ))}
    </select>
  );
}

function RangePicker({ range, onChange }: { range: TimeRange; onChange: (range: TimeRange) => void }) {
  const isChosen = ({ from, to }: TimeRange) => from === range.from && to === range.to;
  return (
    <div class="range-picker">
      <span class="muted">
        {isLive(range) && <i class="dot up" />} {isLive(range) ? "Live" : "Fixed range"}
      </span>
      <div class="presets" role="group" aria-label="Time range">
        {PRESETS.map((preset) => (
          <button
            key={preset}
            title={`The last ${preset}`}
            aria-pressed={isChosen(presetRange(preset))}
            onClick={() => onChange(presetRange(preset))}
          >
            {preset}
          </button>
        ))}
      </div>
    </div>
  );
}
