// Who is signed in. The token goes in a header and never in a cookie, so no other site can make the browser send it.
import { withStorage } from "../browser/storage";
import { chosenTenant, DEFAULT_TENANT, openTenant, tenantHeader } from "./tenant";

/** What /api/v1/whoami answers. */
export interface Caller {
  name: string | null;
  scope: string;
  open: boolean;
  tenant: string;
  /** It may know of no other tenant. */
  bound: boolean;
}

export interface Session {
  /** Null until the server has said, and if it lets nobody in without a token. */
  caller: Caller | null;
  /** Why the page asks for a token, if it does. With `blocks`, nothing else is shown. */
  prompt: { reason: string; blocks: boolean } | null;
}

const TOKEN_FORM = /^([0-9a-f]{32}){1,2}$/;
const PATIENCE = 30_000; // In milliseconds.

let token = "";
let session: Session = { caller: null, prompt: null };
const watchers = new Set<() => void>();

export const currentSession = () => session;
export const currentToken = () => token;

/** That of the URL, or else of the token. Empty if neither names one. */
export function currentTenant(): string {
  const own = session.caller?.tenant ?? DEFAULT_TENANT;
  return chosenTenant() || (own === DEFAULT_TENANT ? "" : own);
}

export function watchSession(watcher: () => void): () => void {
  watchers.add(watcher);
  return () => void watchers.delete(watcher);
}

function change(changes: Partial<Session>) {
  session = { ...session, ...changes };
  watchers.forEach((watcher) => watcher());
}

/** If the URL names no tenant, another token may mean another tenant. */
function become(caller: Caller, changes: Partial<Session> = {}) {
  const shown = session.caller?.tenant ?? caller.tenant;
  change({ caller, ...changes });
  if (shown !== caller.tenant && !chosenTenant()) openTenant(caller.tenant);
}

/** Servers under different path prefixes of one host have different tokens. */
const storageKey = () => `ingle-token:${new URL(".", location.href).pathname}`;

function storedToken(): string {
  const stored = withStorage((storage) => storage.getItem(storageKey())) ?? "";
  return TOKEN_FORM.test(stored) ? stored : "";
}

function keep(secret: string) {
  token = secret;
  withStorage((storage) => (secret ? storage.setItem(storageKey(), secret) : storage.removeItem(storageKey())));
}

export function credentials(secret: string): Record<string, string> {
  return secret ? { Authorization: `Bearer ${secret}` } : {};
}

/** Null if the server refuses the token, or the lack of one. */
async function identify(secret: string, tenant = chosenTenant()): Promise<Caller | null> {
  const options = {
    headers: { ...credentials(secret), ...tenantHeader(tenant) },
    signal: AbortSignal.timeout(PATIENCE),
  };
  const response = await fetch("api/v1/whoami", options).catch(() => null);
  if (!response) throw new Error("The server cannot be reached.");
  const body = (await response.json().catch(() => null)) as (Caller & { error?: { code?: string } }) | null;
  if (body?.error?.code === "unauthorized") return null;
  // The views say what is wrong with the tenant, and the header offers the way out.
  if (tenant && (response.status === 400 || response.status === 403)) return identify(secret, "");
  if (!response.ok || !body) throw new Error(`The server answered with status ${response.status}.`);
  return body;
}

/** Asks the server who we are, and for a token if that is nobody. A server that is away changes nothing. */
async function check(): Promise<void> {
  const sent = token;
  const caller = await identify(sent).catch(() => undefined);
  if (caller === undefined || sent !== token) return;
  if (caller) return become(caller);
  if (!sent) {
    const what = chosenTenant() ? `the tenant ${chosenTenant()}` : "its profiles";
    const reason = session.prompt?.blocks ? session.prompt.reason : `This server shows ${what} only with a token.`;
    return change({ caller, prompt: { reason, blocks: true } });
  }
  keep("");
  change({ caller, prompt: { reason: "Your token no longer works here. It may have been revoked.", blocks: true } });
  await check();
}

/** Call it before the first request. All the tabs of a server sign in and out together. */
export function startSession(): void {
  token = storedToken();
  addEventListener("storage", () => {
    if (storedToken() === token) return;
    token = storedToken();
    if (!token) return location.reload();
    dismissPrompt();
    void check();
  });
  void check();
}

export function askForToken(reason: string): void {
  if (!session.prompt) change({ prompt: { reason, blocks: false } });
}

export function dismissPrompt(): void {
  change({ prompt: null });
}

/** For a 401 to a request that was sent with `sent`. */
export async function onUnauthorized(sent: string, reason: string): Promise<void> {
  if (sent !== token) return;
  await check();
  if (!token) askForToken(reason);
}

export async function signIn(text: string): Promise<void> {
  const secret = text.trim();
  if (!TOKEN_FORM.test(secret)) throw new Error("A token has 64 characters, or 32, from 0 to 9 and a to f.");
  const caller = await identify(secret);
  if (!caller) throw new Error("This server does not know that token, or it was revoked.");
  keep(secret);
  become(caller, { prompt: null });
  if (chosenTenant() && chosenTenant() !== caller.tenant) openTenant(caller.tenant);
}

/** The reload also drops all that was loaded with the token. */
export function signOut(): void {
  keep("");
  if (currentTenant()) openTenant(DEFAULT_TENANT);
  else location.reload();
}
