import { useState } from "preact/hooks";
import { Link, Picker, type Option } from "../controls/choices";
import { serviceOf, serviceQuery } from "../data/selector";
import { EmptyState } from "../page/empty-state";
import { useView } from "../state/use-view";
import { StoredFindings, useFindings } from "./stored";
import { FindingTabs } from "./tabs";

const PAGE = 50;

export function FindingsPage() {
  const { view, update } = useView();
  const [limit, setLimit] = useState(PAGE);
  const request = { service: serviceOf(view.query), dismissed: view.dismissed };
  const loaded = useFindings({ ...request, limit });
  const { value } = loaded;
  const services = value?.services ?? [];
  const chosen = services.filter(({ name }) => !request.service || name === request.service);
  const other = chosen.reduce((sum, { open, dismissed }) => sum + (view.dismissed ? open : dismissed), 0);
  return (
    <main>
      <div class="column">
        <div class="findings-bar">
          <FindingTabs />
          <Picker
            label="Service"
            value={request.service}
            options={[["", "All services"], ...services.map(({ name }): Option => [name, name])]}
            onChange={(name) => update({ query: name && serviceQuery(name) })}
          />
        </div>
        {value?.enabled === false ? (
          <EmptyState title="This server does not search by itself">
            <p>That is switched off in its configuration. Changes and Leaks search when you open them.</p>
          </EmptyState>
        ) : (
          <StoredFindings
            key={JSON.stringify(request)}
            title={view.dismissed ? "Dismissed" : "Findings"}
            loaded={loaded}
            {...request}
            controls={
              (other > 0 || view.dismissed) && (
                <Link class="link" to={{ dismissed: !view.dismissed }}>
                  {other} {view.dismissed ? "open" : "dismissed"}
                </Link>
              )
            }
          >
            {value && value.count > limit && (
              <button class="entry link" onClick={() => setLimit(limit + PAGE)}>
                Show more
              </button>
            )}
          </StoredFindings>
        )}
      </div>
    </main>
  );
}
