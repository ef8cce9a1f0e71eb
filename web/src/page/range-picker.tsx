import { Calendar } from "../controls/calendar";
import { IconButton, Segments } from "../controls/choices";
import { Menu } from "../controls/popup";
import type { Span } from "../data/answers";
import { fixedRange, isLive, presetRange, PRESETS, roughSpan, widened } from "../state/range";
import { useView } from "../state/use-view";
import { formatSpan } from "../text/time";

/** The header is short of room, so whole minutes go without their seconds. */
function briefSpan({ from, to }: Span): string {
  const text = formatSpan(from, to);
  return from % 60 === 0 && to % 60 === 0 ? text.replace(/(\d:\d\d):00/g, "$1") : text;
}

export function RangePicker() {
  const { view, update } = useView();
  const preset = PRESETS.find((length) => presetRange(length).from === view.from && view.to === "now") ?? "";
  const now = () => Date.now() / 1000;
  const span = roughSpan(view, now());
  const custom = isLive(view) ? `${view.from} – ${view.to}` : span ? briefSpan(span) : "Custom";
  return (
    <div class="range-picker">
      {isLive(view) ? (
        <button
          class="live"
          title={view.paused ? "Refresh again" : "Stop refreshing"}
          onClick={() => update({ paused: !view.paused }, "replace")}
        >
          <i class={view.paused ? "dot" : "dot up"} /> {view.paused ? "Paused" : "Live"}
        </button>
      ) : (
        span && <IconButton icon="zoomOut" label="Twice as long" onClick={() => update(widened(span, now()))} />
      )}
      <Segments
        label="Time range"
        value={preset}
        options={PRESETS.map((length) => [length, length])}
        onChange={(length) => update(presetRange(length))}
      />
      <Menu
        label="Calendar"
        active={!preset && view.from !== ""}
        button={<span class="clip">{preset ? "Custom" : custom}</span>}
      >
        {(close) => (
          <Calendar
            span={span ?? { from: now() - 3600, to: now() }}
            onChoose={(chosen) => {
              close();
              update(fixedRange(chosen));
            }}
          />
        )}
      </Menu>
    </div>
  );
}
