import { render } from "preact";
import "./theme.css";
import { ApiSource } from "./data/api-source";
import { EmbeddedSource } from "./data/embedded-source";
import type { WholeProfile } from "./data/whole-profile";
import { App } from "./page/app";

// An exported file carries its profile. The server's page has none, and asks for it.
const embedded = document.getElementById("profile")?.textContent;
const source = embedded ? new EmbeddedSource(JSON.parse(embedded) as WholeProfile) : new ApiSource();

render(<App source={source} />, document.getElementById("app")!);
