import { Fragment } from "preact";
import { IconButton } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import { SourceCode } from "../controls/source-code";
import { useLoad } from "../data/use-load";
import { useView } from "../state/use-view";
import { formatRelative, formatScaled, type Scaled } from "../text/change";
import { displayName, shortPath } from "../text/function-names";
import { scaledOf, SIDE_TITLES, SIDES, type Listing, type Report } from "./answers";
import type { CompareSource } from "./source";

/** The source of one function on both sides, with its lines aligned. */
export function ListingPanel({ source, report, name }: { source: CompareSource; report: Report; name: string }) {
  const { update } = useView();
  const loaded = useLoad([source.key, name], (signal) => source.lines(name, signal), { tick: source.tick });
  return (
    <section class="panel aligned-source" aria-label="Source">
      <header>
        <h2 class="grow clip" title={name}>
          {displayName(name)}
        </h2>
        <IconButton icon="close" label="Close" onClick={() => update({ function: "" })} />
      </header>
      <div key={name} class="scrolls">
        <LoadedPart loaded={loaded}>
          {(listings) =>
            listings.length === 0 ? (
              <p class="section-note">
                {source.download ? "Neither side has lines of it." : "This file has the lines of its findings only."}
              </p>
            ) : (
              listings.map((listing, index) => <Aligned key={index} listing={listing} scaled={scaledOf(report)} />)
            )
          }
        </LoadedPart>
      </div>
    </section>
  );
}

function Aligned({ listing, scaled }: { listing: Listing; scaled: Scaled }) {
  const { rows, base, target } = listing;
  if (rows.length === 0) return <p class="section-note">The profiles have no line numbers for it.</p>;
  const hasTexts = Boolean(base?.path && target?.path);
  const hottest = Math.max(...rows.flatMap((row) => SIDES.map((side) => Math.abs(row[side]?.total ?? 0))));
  return (
    <table class="source">
      <colgroup>
        {SIDES.flatMap((side) => ["amount", "line", "code"].map((part) => <col key={side + part} class={part} />))}
      </colgroup>
      <thead>
        <tr>
          {SIDES.map((side) => {
            const { function: name, path, file, revision, total, doubt } = listing[side] ?? {};
            return (
              <th key={side} colSpan={3} class="clip" title={doubt ?? name}>
                <b>
                  {SIDE_TITLES[side]} {formatScaled(total ?? 0, scaled)}
                  {side === "target" && `, ${formatRelative(base?.total ?? 0, total ?? 0)}`}
                </b>{" "}
                {name && `${displayName(name)} in ${shortPath(path ?? file ?? "")}`}
                {revision && ` at ${revision.slice(0, 20)}`}
                {name && !path && ", whose source is not at hand"}
                {doubt && <span class="problem"> {doubt}</span>}
              </th>
            );
          })}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {SIDES.map((side) => {
              const line = row[side];
              const mark = !line ? "absent" : hasTexts && !row.paired ? `only-${side}` : "";
              return (
                <Fragment key={side}>
                  <td class="number cost" style={{ "--bar": `${(100 * Math.abs(line?.total ?? 0)) / hottest || 0}%` }}>
                    {line && line.total !== 0 && formatScaled(line.total, scaled)}
                  </td>
                  <td class={`number muted ${mark}`}>{line?.line}</td>
                  <td class={`code ${mark}`}>
                    <SourceCode text={line?.text ?? null} />
                  </td>
                </Fragment>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
