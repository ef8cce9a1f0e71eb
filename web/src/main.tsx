import { render } from "preact";
import "./theme.css";
import { ApiSource } from "./data/api-source";
import { App } from "./page/app";

render(<App source={new ApiSource()} />, document.getElementById("app")!);
