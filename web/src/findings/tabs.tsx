import { Segments } from "../controls/choices";
import { wholeServices } from "../data/selector";
import { useView } from "../state/use-view";
import { defaultsFor } from "../state/view";

/** The three views keep the selector, and each starts with the time that suits it. */
export function FindingTabs() {
  const { view, update } = useView();
  return (
    <Segments
      label="Views of findings"
      value={view.page}
      options={[
        ["findings", "All findings"],
        ["changes", "Changes"],
        ["leaks", "Leaks"],
      ]}
      onChange={(page) => {
        const query = page === "findings" ? wholeServices(view.query) : view.query;
        update({ ...defaultsFor(query, page), page, query });
      }}
    />
  );
}
