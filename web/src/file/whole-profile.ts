import type { Measure, SourceText } from "../data/answers";

export interface Column extends Measure {
  total: number;
  profiles: number;
  /** One for each sample. */
  values: number[];
}

/** A profile as src/report/viewer_json.cc writes it. Frames, nodes and samples are each parallel arrays. */
export interface WholeProfile {
  title: string;
  work?: number;
  warnings: string[];
  /** The names of functions, files and packages, in byte order. The first is empty. */
  strings: string[];
  /** `name`, `file` and `package` are indexes into `strings`. A line of 0 is unknown. The last two are 0 or 1. */
  frames: Record<"name" | "file" | "package" | "start_line" | "line" | "inlined" | "framework", number[]>;
  /** A prefix tree. Node 0 is the root, and the parent of node n is n - up[n]. */
  nodes: { up: number[]; frame: number[] };
  label_sets: { name: string; value: string }[][];
  categories: string[];
  /** `labels` is an index into `label_sets`. Bit n of `categories` is set if the sample is in category n. */
  samples: { node: number[]; labels: number[]; categories: number[] };
  columns: Column[];
  /** An index into `columns`. */
  default_column: number;
  /** Only from a server, if all the files are LNT's profiles. */
  lnt?: { files: string[]; counter: string };
  /** Only in an export that was given the source. */
  sources?: { name: string; file: string; start_line: number; source: SourceText }[];
}
