import { credentials, currentToken, onUnauthorized } from "../access/session";
import { chosenTenant, tenantHeader } from "../access/tenant";

/** Those that are empty, false or undefined are left out. Null is sent, with no value. */
export type Parameters = Record<string, string | number | boolean | null | undefined>;

export interface Options extends RequestInit {
  headers?: Record<string, string>;
  /** Without a limit, one request that hangs would end the live refresh unnoticed. */
  seconds?: number;
}

/** For what reads every profile. The server gives up sooner. */
export const LONG_WAIT = 600;

/** The address is relative, so any path prefix works. */
function routeUrl(route: string, parameters: Parameters): string {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0 || value === null);
  return `api/v1/${route}?${new URLSearchParams(given.map(([name, value]) => [name, String(value ?? "")])).toString()}`;
}

export function askJson<T>(route: string, parameters: Parameters, options: Options = {}): Promise<T> {
  return ask(route, parameters, options, (response) => response.json() as Promise<T>);
}

export function askFile(route: string, parameters: Parameters, options: Options = {}): Promise<Blob> {
  return ask(route, parameters, { seconds: LONG_WAIT, ...options }, (response) => response.blob());
}

async function ask<T>(route: string, parameters: Parameters, options: Options, read: Reader<T>): Promise<T> {
  const { signal, seconds = 120 } = options;
  const request = new AbortController();
  const cancel = () => request.abort();
  const timer = setTimeout(cancel, seconds * 1000);
  signal?.addEventListener("abort", cancel);
  try {
    signal?.throwIfAborted();
    return await send(routeUrl(route, parameters), { ...options, signal: request.signal }, read);
  } catch (cause) {
    if (!request.signal.aborted || signal?.aborted) throw cause;
    throw new Error(`The server did not answer within ${seconds} seconds.`, { cause });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
}

type Reader<T> = (response: Response) => Promise<T>;

async function send<T>(url: string, options: RequestInit, read: Reader<T>): Promise<T> {
  const failWith = (message: string) => (cause: unknown) => Promise.reject(new Error(message, { cause }));
  const token = currentToken();
  const headers = { ...options.headers, ...credentials(token), ...tenantHeader(chosenTenant()) };
  const response = await fetch(url, { ...options, headers }).catch(failWith("The server cannot be reached."));
  if (response.ok) return read(response).catch(failWith("The server's answer is not complete."));
  // A proxy in front of the server may answer with anything.
  const body = (await response.json().catch(() => null)) as { error?: { code?: string; message?: string } } | null;
  const { code, message = `The server answered with status ${response.status}.` } = body?.error ?? {};
  const sentence = `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
  if (code === "unauthorized") await onUnauthorized(token, sentence);
  if (code === "forbidden" && token) throw new Error(`${sentence} The menu under its name takes another token.`);
  throw new Error(code === "unauthorized" ? sentence : message);
}
