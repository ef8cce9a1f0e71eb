// What a server does for a file that the page holds: it reads the format, finds source, and writes downloads.
import type { FunctionLines, SourceText } from "../data/answers";
import { askInstructions, stackParameters } from "../data/api-source";
import { askFile, askJson, LONG_WAIT } from "../data/http";
import type { DataSource, LntFiles } from "../data/source";
import type { WholeProfile } from "./whole-profile";

interface Found {
  source_configured: boolean;
  source: SourceText | null;
}

export interface FileServer {
  download: NonNullable<DataSource["download"]>;
  instructions: DataSource["instructions"];
  askAbout: LntFiles["askAbout"];
  source: (of: FunctionLines, signal?: AbortSignal) => Promise<Found | undefined>;
}

const source: FileServer["source"] = async ({ name, file, start_line, lines }, signal) => {
  const numbers = lines.map(({ line }) => line).filter((line) => line > 0);
  if (numbers.length === 0) return undefined;
  return askJson<Found>("source", { function: name, file, start_line, lines: numbers.join() }, { signal });
};

/** The server of `ingle view`, which has the profile itself. */
export const VIEW_SERVER: FileServer = {
  source,
  instructions: askInstructions,
  askAbout: (sides) => (route, parameters, signal) =>
    askJson(route, { ...sides, ...parameters }, { signal, seconds: LONG_WAIT }),
  download: (selection, format) => askFile("export", { ...stackParameters(selection), format }),
};

/** Has the server read the files and add them up. It keeps nothing, so what else needs them sends them again. */
export async function openFiles(files: File[]): Promise<{ profile: WholeProfile; server: FileServer }> {
  const title = files[0].name + (files.length > 1 ? ` and ${files.length - 1} more` : "");
  const body = new FormData();
  files.forEach((file, index) => body.append(`file${index}`, file));
  const post = { method: "POST", body, seconds: LONG_WAIT };
  return {
    profile: await askJson<WholeProfile>("convert", { format: "viewer", title }, post),
    server: {
      source,
      instructions: null,
      askAbout: (sides) => (route, parameters, signal) => {
        const form = new FormData();
        for (const [side, number] of Object.entries(sides)) if (number) form.append(side, files[Number(number) - 1]);
        return askJson(route, parameters, { ...post, body: form, signal });
      },
      download: (selection, format) => askFile("convert", { ...stackParameters(selection), format, title }, post),
    },
  };
}
