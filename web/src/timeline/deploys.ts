import type { Timeline } from "../data/answers";

export const VERSION_LABEL = "version";

export interface Deploy {
  /** The start of the first bucket that has the version, in Unix seconds. */
  time: number;
  version: string;
}

// A version that is missing from fewer buckets than this has only skipped a profile.
const LEAST_ABSENCE = 3;

/** Where a version appears, or comes back, in a timeline by version. A time with no data at all is passed over. */
export function findDeploys({ series }: Pick<Timeline, "series">): Deploy[] {
  const times = [...new Set(series.flatMap(({ points }) => points.map(({ time }) => time)))].sort((a, b) => a - b);
  const places = new Map(times.map((time, place) => [time, place]));
  const deploys = series.flatMap(({ labels, points }) => {
    const version = labels[VERSION_LABEL];
    const appears = ({ time }: { time: number }, index: number) =>
      // Processes report in turns, so one that is first seen in the second bucket may have been there all along.
      index === 0 ? places.get(time)! > 1 : places.get(time)! - places.get(points[index - 1].time)! > LEAST_ABSENCE;
    return version ? points.filter(appears).map(({ time }) => ({ time, version })) : [];
  });
  return deploys.sort((a, b) => a.time - b.time);
}
