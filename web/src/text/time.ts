// Every function here takes Unix seconds and writes local time.

const DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });
const MINUTE = new Intl.DateTimeFormat("en", { timeStyle: "short", hourCycle: "h23" });
const SECOND = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });

export const formatDay = (time: number) => DAY.format(time * 1000);
export const formatMinute = (time: number) => MINUTE.format(time * 1000);
export const formatSecond = (time: number) => SECOND.format(time * 1000);

/** As a datetime-local input has it. */
export function formatInputTime(time: number): string {
  const zone = new Date(time * 1000).getTimezoneOffset() * 60;
  return new Date((time - zone) * 1000).toISOString().slice(0, 19);
}

/** Such as "Mar 4, 10:15:00 – 10:30:00". The day is repeated only where it differs. */
export function formatSpan(from: number, to: number): string {
  const endDay = formatDay(to) === formatDay(from) ? "" : `${formatDay(to)}, `;
  return `${formatDay(from)}, ${formatSecond(from)} – ${endDay}${formatSecond(to)}`;
}
