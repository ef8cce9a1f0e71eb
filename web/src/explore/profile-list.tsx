import { Link } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import type { Profiles } from "../data/answers";
import type { Store } from "../data/source";
import { useView } from "../state/use-view";
import { displayName } from "../text/function-names";
import { labelsText } from "../text/labels";
import { formatCount, formatValue } from "../text/quantity";
import { formatSpan } from "../text/time";
import { categoryTitle } from "../text/type-names";
import { useAnswer, type Question } from "./context";

/** The single profiles behind the selection: the heaviest in all, or in what the panel is open on. */
export function ProfileList({ question, store }: { question: Question; store: Store }) {
  const { view } = useView();
  const subject = { function: view.function, category: view.category };
  const topic = displayName(view.function) || categoryTitle(view.category);
  const loaded = useAnswer(question, subject, async (signal) => ({
    topic,
    profiles: await store.profiles(question.selection, subject, signal),
  }));
  return <LoadedPart loaded={loaded}>{(value) => <Rows {...value} />}</LoadedPart>;
}

function Rows({ profiles, topic }: { profiles: Profiles; topic: string }) {
  return (
    <>
      <p class="caption">
        <span>
          {profiles.items.length < profiles.profiles ? `The ${profiles.items.length} heaviest of ` : "Heaviest first: "}
          <b>{formatCount(profiles.profiles, "profile")}</b>
          {topic && (
            <>
              , by their cost in <b>{topic}</b>
            </>
          )}
          . Open one to see or download it alone.
        </span>
      </p>
      <div class="scrolls">
        <table class="listing profile-list">
          <thead>
            <tr>
              <th>Time</th>
              <th>Process</th>
              <th class="number">Total</th>
            </tr>
          </thead>
          <tbody>
            {profiles.items.map(({ id, from, to, labels, total }) => (
              <tr key={id}>
                <td>
                  <Link class="link" to={{ query: `profile:${id}`, from: "", to: "", tab: "flame" }}>
                    {formatSpan(from, to)}
                  </Link>
                </td>
                <td class="labels">{labelsText(labels)}</td>
                <td class="number">{formatValue(total, profiles.unit)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
