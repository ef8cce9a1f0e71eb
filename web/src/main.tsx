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

// An exported file carries its data, and so does the page of `ingle view`. A server's page asks for it.
function page() {
  const comparison = document.getElementById("comparison");
  if (comparison) return <ExportedApp comparison={JSON.parse(comparison.textContent) as ExportedComparison} />;
  const embedded = document.getElementById("profile");
  const hasServer = embedded?.hasAttribute("data-served") ?? true;
  const source = embedded
    ? new FileSource(JSON.parse(embedded.textContent) as WholeProfile, hasServer ? VIEW_SERVER : null)
    : new ApiSource();
  if (!embedded) startSession();
  return (
    <WithSignIn>
      <App source={source} hasServer={hasServer} />
    </WithSignIn>
  );
}

render(page(), document.getElementById("app")!);
