import { render } from "preact";
import "./theme.css";
import { startSession } from "./access/session";
import { WithSignIn } from "./access/sign-in";
import type { ExportedComparison } from "./compare/source";
import { ApiSource } from "./data/api-source";
import { VIEW_SERVER } from "./file/file-server";
import { FileSource } from "./file/file-source";
import type { WholeProfile } from "./file/whole-profile";
import { App, ExportedApp } from "./page/app";

// Behind a proxy the page may be opened as /ingle, and its relative addresses need /ingle/.
function addMissingSlash() {
  const folder = new URL(".", document.querySelector<HTMLScriptElement>("script[src]")!.src).pathname;
  if (folder === `${location.pathname}/`) history.replaceState(null, "", folder + location.search + location.hash);
}

// An exported file carries its data, and so does the page of `ingle view`. A server's page asks for it.
function page() {
  const comparison = document.getElementById("comparison");
  if (comparison) return <ExportedApp comparison={JSON.parse(comparison.textContent) as ExportedComparison} />;
  const embedded = document.getElementById("profile");
  const hasServer = embedded?.hasAttribute("data-served") ?? true;
  const source = embedded
    ? new FileSource(JSON.parse(embedded.textContent) as WholeProfile, hasServer ? VIEW_SERVER : null)
    : new ApiSource();
  if (!embedded) {
    addMissingSlash();
    startSession();
  }
  return (
    <WithSignIn>
      <App source={source} hasServer={hasServer} />
    </WithSignIn>
  );
}

render(page(), document.getElementById("app")!);
