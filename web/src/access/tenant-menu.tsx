import { useEffect, useState } from "preact/hooks";
import { Menu } from "../controls/popup";
import { askJson } from "../data/http";
import "./access.css";
import { currentTenant } from "./session";
import { DEFAULT_TENANT, openTenant } from "./tenant";
import { useSession } from "./use-session";

/** In the header, unless the default tenant is the only one. */
export function TenantMenu() {
  const { caller } = useSession();
  const [known, setKnown] = useState<string[]>([]);
  useEffect(() => {
    if (!caller) return;
    if (caller.bound) return setKnown([caller.tenant]);
    const request = new AbortController();
    askJson<{ tenants: string[] }>("tenants", {}, { signal: request.signal }).then(
      ({ tenants }) => setKnown(tenants),
      () => request.signal.aborted || setKnown([DEFAULT_TENANT]),
    );
    return () => request.abort();
  }, [caller]);

  const current = currentTenant() || DEFAULT_TENANT;
  if (!caller || [current, ...known].every((tenant) => tenant === DEFAULT_TENANT)) return null;
  const button = (
    <>
      <span class="muted">Tenant</span> <span class="clip tenant">{current}</span>
    </>
  );
  return (
    <Menu label="Tenants" button={button}>
      {() => (
        <>
          {known.map((tenant) => (
            <button key={tenant} class="item" onClick={() => openTenant(tenant)}>
              <span class="clip">{tenant}</span> {tenant === current && <span class="muted">shown</span>}
            </button>
          ))}
          {caller.bound && <p class="muted">Other tenants need another token.</p>}
        </>
      )}
    </Menu>
  );
}
