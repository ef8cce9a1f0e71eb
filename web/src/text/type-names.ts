const TITLES = new Map([
  ["process_cpu:cpu", "CPU time"],
  ["process_cpu:samples", "CPU samples"],
  ["memory:alloc_space", "Allocated memory"],
  ["memory:alloc_objects", "Allocated objects"],
  ["memory:inuse_space", "Memory in use"],
  ["memory:inuse_objects", "Objects in use"],
  ["mutex:delay", "Mutex wait time"],
  ["mutex:contentions", "Mutex contentions"],
  ["block:delay", "Blocked time"],
  ["block:contentions", "Blocking events"],
  ["goroutine:goroutine", "Goroutines"],
  // In a file, a type's id is its name alone.
  ["cpu", "CPU time"],
  ["wall", "Wall-clock time"],
  ["time", "Time spent"],
  ["samples", "Samples"],
  ["alloc_space", "Allocated memory"],
  ["alloc_objects", "Allocated objects"],
  ["inuse_space", "Memory in use"],
  ["inuse_objects", "Objects in use"],
  ["delay", "Wait time"],
  ["contentions", "Contentions"],
  ["goroutine", "Goroutines"],
]);

/** A profile type's name for people. A type that is not known keeps its id. */
export function typeTitle(id: string): string {
  return TITLES.get(id) ?? id;
}

/** The same, for the middle of a sentence. */
export function typePhrase(id: string): string {
  return TITLES.get(id)?.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase()) ?? id;
}

const CATEGORIES = new Map([
  ["gc", "Garbage collection"],
  ["allocation", "Allocation"],
  ["locks", "Locks"],
  ["syscalls", "System calls"],
]);

export function categoryTitle(name: string): string {
  return CATEGORIES.get(name) ?? name;
}

/** Known types in the order above, then the others as given. */
export function orderTypes(ids: string[]): string[] {
  return [...[...TITLES.keys()].filter((id) => ids.includes(id)), ...ids.filter((id) => !TITLES.has(id))];
}
