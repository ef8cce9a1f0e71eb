import { Menu } from "../controls/popup";
import "./access.css";
import { askForToken, signOut } from "./session";
import { useSession } from "./use-session";

const ALLOWS: Record<string, string> = {
  read: "It can look at everything, and change nothing.",
  submit: "It can read and upload.",
  triage: "It can read, upload, pin and dismiss findings.",
  manage: "It can read, upload, pin, dismiss findings and delete.",
  admin: "It can do everything, and make and revoke tokens.",
};

/** In the header. A file and an open server have nobody to sign in. */
export function Account() {
  const { caller } = useSession();
  if (!caller || caller.open) return null;
  const { name, scope } = caller;
  if (name === null) {
    return (
      <button
        class="control"
        onClick={() => askForToken("Anyone may read here. To pin, dismiss or delete, you need a token.")}
      >
        Sign in
      </button>
    );
  }
  const button = (
    <>
      <span class="clip">{name}</span> <span class="badge">{scope}</span>
    </>
  );
  return (
    <Menu label="Account" button={button}>
      {(close) => (
        <>
          <p class="account">
            Signed in as <strong>{name}</strong>
            <span class="muted">
              The token has the scope {scope}. {ALLOWS[scope]}
              {caller.bound && ` It is bound to the tenant ${caller.tenant}.`}
            </span>
          </p>
          <hr />
          <button
            class="item"
            onClick={() => {
              close();
              askForToken(`It takes the place of the token ${name}.`);
            }}
          >
            Use another token
          </button>
          <button class="item" onClick={signOut}>
            Sign out
          </button>
        </>
      )}
    </Menu>
  );
}
