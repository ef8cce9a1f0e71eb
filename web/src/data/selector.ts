import type { Filter } from "./source";

export const SERVICE_LABEL = "service_name";

const PLAIN_NAME = /^[A-Za-z_][A-Za-z0-9_.]*$/;

/** A selector such as `{service_name="shop",node="n1"}`. Names and values may hold any text. */
export function formatSelector(service: string, filters: Filter[]): string {
  const matchers = [{ name: SERVICE_LABEL, value: service }, ...filters].map(
    ({ name, value }) => `${PLAIN_NAME.test(name) ? name : JSON.stringify(name)}=${JSON.stringify(value)}`,
  );
  return `{${matchers.join(",")}}`;
}
