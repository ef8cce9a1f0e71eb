import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import logo from "../../static/favicon.svg";
import { useThemeChoice } from "../browser/theme";
import { useAction } from "../data/use-load";
import "./access.css";
import { dismissPrompt, signIn } from "./session";
import { useSession } from "./use-session";

/** Asks for a token over the page, or in its place if there is nothing to show without one. */
export function WithSignIn({ children }: { children: ComponentChildren }) {
  const { caller, prompt } = useSession();
  if (prompt?.blocks) return <SignInPage reason={prompt.reason} mayRead={caller !== null} />;
  return (
    <>
      {children}
      {prompt && <SignInDialog reason={prompt.reason} />}
    </>
  );
}

function SignInPage({ reason, mayRead }: { reason: string; mayRead: boolean }) {
  useThemeChoice();
  useLayoutEffect(() => void (document.title = "Sign in · Ingle"), []);
  return (
    <main class="sign-in-page">
      <div class="sign-in">
        <SignInForm reason={reason} leave={mayRead ? "Read without a token" : null} />
      </div>
    </main>
  );
}

function SignInDialog({ reason }: { reason: string }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog ref={dialog} class="sign-in" aria-label="Sign in" onClose={dismissPrompt}>
      <SignInForm reason={reason} leave="Cancel" />
    </dialog>
  );
}

/** The field has no name, so the token can never become part of an address. */
function SignInForm({ reason, leave }: { reason: string; leave: string | null }) {
  const action = useAction();
  const [text, setText] = useState("");
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current!.focus(), []);
  function onSubmit(event: Event) {
    event.preventDefault();
    action.run(() => signIn(text));
  }
  return (
    <form onSubmit={onSubmit}>
      <img src={logo} alt="" width="40" height="40" />
      <h1>Sign in to Ingle</h1>
      <p class="muted">{reason}</p>
      <input
        ref={field}
        class="control"
        type="password"
        aria-label="Token"
        placeholder="Paste your token"
        autocomplete="current-password"
        required
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {action.error !== null && (
        <p class="problem" role="alert">
          {action.error}
        </p>
      )}
      <button class="control primary" disabled={action.busy}>
        Sign in
      </button>
      {leave && (
        <button type="button" class="control" onClick={dismissPrompt}>
          {leave}
        </button>
      )}
      <footer class="muted">
        Whoever runs the server makes one with <code>ingle token create</code>. This browser keeps it until you sign
        out.{!isSecureContext && " This connection is not encrypted, so others on the network can see it."}
      </footer>
    </form>
  );
}
