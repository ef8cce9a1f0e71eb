import { useLayoutEffect, useState } from "preact/hooks";
import { currentSession, watchSession, type Session } from "./session";

export function useSession(): Session {
  const [session, setSession] = useState(currentSession);
  useLayoutEffect(() => watchSession(() => setSession(currentSession())), []);
  return session;
}
