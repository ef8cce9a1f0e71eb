import { Link } from "../controls/choices";
import type { ProfileType } from "../data/answers";
import { SERVICE_LABEL, serviceOf, withLabel } from "../data/selector";
import { useAnswer, type Question } from "../explore/context";
import { useView } from "../state/use-view";
import { DEFAULT_VIEW } from "../state/view";
import { formatCount, formatValue } from "../text/quantity";
import type { RequestId } from "./ids";
import "./request.css";

// With fewer, a function that has a tenth of the time may well be missing.
const FEW_SAMPLES = 30;
// In nanoseconds. It stands in where an agent sends time and no count.
const USUAL_PERIOD = 1e7;

interface Part {
  service: string;
  total: number;
  samples: number;
  isCounted: boolean;
}

async function loadParts({ source, types, scope }: Question, type: ProfileType, signal: AbortSignal): Promise<Part[]> {
  const byService = async (id: string) =>
    (await source.breakdown({ ...scope, type: id }, {}, SERVICE_LABEL, signal)).values.filter(({ total }) => total);
  const counted = types.find(({ id }) => id === type.id.replace(/:.*/, ":samples"));
  const [amounts, counts = []] = await Promise.all([byService(type.id), counted && byService(counted.id)]);
  const parts = amounts.map(({ value, total }) => {
    const count = counts.find((row) => row.value === value)?.total;
    return { service: value, total, samples: count ?? Math.ceil(total / USUAL_PERIOD), isCounted: count !== undefined };
  });
  return parts.sort((a, b) => b.total - a.total);
}

/** The trace that a span's samples belong to, if they say. */
async function loadTrace({ source, labels, selection }: Question, signal: AbortSignal): Promise<string> {
  if (!labels.some(({ name }) => name === "trace_id")) return "";
  const { values } = await source.breakdown(selection, {}, "trace_id", signal);
  return values.find(({ value, total }) => value && total)?.value ?? "";
}

/** Says what one request's profile can tell, and which services it has samples in. */
export function RequestNotice({ question, request }: { question: Question; request: RequestId }) {
  const { view } = useView();
  const type = question.types.find(({ id }) => id === question.selection.type);
  const { value, loading } = useAnswer(question, null, async (signal) => ({
    parts: type ? await loadParts(question, type, signal) : [],
    trace: request.kind === "Span" ? await loadTrace(question, signal) : "",
  }));
  const { parts, trace } = value && !loading ? value : { parts: [], trace: "" };
  const isTime = type?.type === "cpu" || type?.type === "wall";
  const wall = question.types.find((each) => each.type === "wall");
  return (
    <section class="notice request" aria-label="Request">
      <p>
        <strong>
          {request.kind} <code>{request.id}</code>
        </strong>{" "}
        {isTime && parts.length > 0 && <SampleCount parts={parts} />}{" "}
        {type?.type === "cpu" &&
          "CPU time leaves out waiting for disks, locks and other services, so it is not how long the request took."}
      </p>
      {parts.map(({ service, total }) => (
        <Link key={service} class="control small" to={{ query: withLabel(view.query, SERVICE_LABEL, service) }}>
          <span class="clip">{service}</span> <b>{formatValue(total, type?.unit ?? "")}</b>
        </Link>
      ))}
      {serviceOf(view.query) && (
        <Link class="control small" to={{ query: withLabel(view.query, SERVICE_LABEL, null) }}>
          All services
        </Link>
      )}
      {trace && (
        <Link class="control small" to={{ ...DEFAULT_VIEW, trace_id: trace, from: view.from, to: view.to }}>
          Whole trace
        </Link>
      )}
      {type?.type === "cpu" && wall && (
        <Link class="control small" to={{ type: wall.id }}>
          With waiting
        </Link>
      )}
    </section>
  );
}

function SampleCount({ parts }: { parts: Part[] }) {
  const samples = parts.reduce((sum, part) => sum + part.samples, 0);
  const isCounted = parts.every((part) => part.isCounted);
  return (
    <>
      has{" "}
      <strong>
        {samples < FEW_SAMPLES && "only "}
        {!isCounted && "about "}
        {formatCount(samples, "sample")}
      </strong>
      {!isCounted && " (at 100 a second)"}, in {formatCount(parts.length, "service")}.{" "}
      {samples < FEW_SAMPLES ? "So few are a hint, not a measurement." : "Small shares are partly chance."}
    </>
  );
}
