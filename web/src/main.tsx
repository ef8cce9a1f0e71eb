import { render } from "preact";
import "./theme.css";
import { ApiSource } from "./data/api-source";
import { VIEW_SERVER } from "./file/file-server";
import { FileSource } from "./file/file-source";
import type { WholeProfile } from "./file/whole-profile";
import { App } from "./page/app";

// An exported file carries its profile, and so does the page of `ingle view`. A server's page asks for its data.
const embedded = document.getElementById("profile");
const hasServer = embedded?.hasAttribute("data-served") ?? true;
const source = embedded
  ? new FileSource(JSON.parse(embedded.textContent) as WholeProfile, hasServer ? VIEW_SERVER : null)
  : new ApiSource();

render(<App source={source} hasServer={hasServer} />, document.getElementById("app")!);
