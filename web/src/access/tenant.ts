// Whose data the page shows. The choice is in the URL, so that a link keeps it.

export const DEFAULT_TENANT = "anonymous";

/** Empty if the URL leaves it to the token. The server judges the name, once it is fit for a header. */
export function chosenTenant(): string {
  return encodeURIComponent(new URLSearchParams(location.search).get("tenant") ?? "");
}

export function tenantHeader(tenant: string): Record<string, string> {
  return tenant ? { "X-Scope-OrgID": tenant } : {};
}

/** Loads the page anew, since nothing that was loaded or selected holds for another tenant. */
export function openTenant(tenant: string): void {
  const address = new URL(".", location.href);
  if (tenant !== DEFAULT_TENANT) address.searchParams.set("tenant", tenant);
  location.assign(address);
}

/** What `ingle` and `curl` commands need in order to send to a tenant. Each ends in a space, or is empty. */
export function shellWordsFor(tenant: string): { environment: string; header: string } {
  if (!tenant) return { environment: "", header: "" };
  const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
  return { environment: `INGLE_TENANT=${quoted(tenant)} `, header: `-H ${quoted(`X-Scope-OrgID: ${tenant}`)} ` };
}
