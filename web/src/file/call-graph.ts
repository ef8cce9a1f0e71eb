// As src/analysis/call_graph.h, which has the rules.
import type { Call, CallGraph } from "../data/answers";
import { costsByName, rowOf, type NamedCost, type NameTree } from "./name-tree";
import type { WholeProfile } from "./whole-profile";

function callsBetween(tree: NameTree, functions: NamedCost[]): Call[] {
  const numbers = new Int32Array(tree.nameCount).fill(-1);
  functions.forEach(({ name }, index) => (numbers[name] = index));
  const calls: Call[] = [];
  const ids = new Map<number, number>();
  const callOfNode = new Int32Array(tree.size).fill(-1);
  const lastKept = new Int32Array(tree.size).fill(-1);
  for (let node = 1; node < tree.size; node++) {
    const [caller, callee] = [lastKept[tree.parent[node]], numbers[tree.name[node]]];
    lastKept[node] = callee >= 0 ? callee : caller;
    if (caller < 0 || callee < 0 || caller === callee) continue;
    const key = caller * functions.length + callee;
    if (!ids.has(key)) ids.set(key, calls.push({ caller, callee, total: 0, indirect: true }) - 1);
    callOfNode[node] = ids.get(key)!;
    calls[callOfNode[node]].indirect &&= numbers[tree.name[tree.parent[node]]] < 0;
  }
  tree.totalsByKey(callOfNode, calls.length).forEach((total, id) => (calls[id].total = total));
  return calls.sort((a, b) => a.caller - b.caller || a.callee - b.callee);
}

export function callGraphOf(
  profile: WholeProfile,
  tree: NameTree,
  limit: number,
): Pick<CallGraph, "functions" | "calls" | "function_count"> {
  const all = costsByName(tree).filter(({ total }) => total !== 0);
  const heaviestCall = new Float64Array(all.length);
  for (const { caller, total } of callsBetween(tree, all))
    heaviestCall[caller] = Math.max(heaviestCall[caller], Math.abs(total));

  const byTotal = (a: NamedCost, b: NamedCost) => Math.abs(b.total) - Math.abs(a.total) || a.name - b.name;
  const kept = all
    .map((cost, index) => ({ ...cost, own: Math.max(Math.abs(cost.total) - heaviestCall[index], Math.abs(cost.self)) }))
    .sort((a, b) => b.own - a.own || byTotal(a, b))
    .slice(0, limit || undefined)
    .sort(byTotal);
  return {
    functions: kept.map((cost) => ({
      ...rowOf(profile, cost),
      package: profile.strings[profile.frames.package[cost.frame]],
    })),
    calls: callsBetween(tree, kept),
    function_count: all.length,
  };
}
