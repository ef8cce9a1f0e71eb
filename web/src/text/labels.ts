import { SERVICE_LABEL } from "../data/selector";

/** All but the service, which the page names elsewhere. */
export function labelsText(labels: Record<string, string>): string {
  return Object.entries(labels)
    .filter(([name]) => name !== SERVICE_LABEL)
    .map(([name, value]) => `${name}=${value}`)
    .join("  ");
}
