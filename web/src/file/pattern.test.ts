import assert from "node:assert/strict";
import { test } from "node:test";
import { escapePattern } from "../data/selector";
import { forEachSeed, randomText, type Random } from "../testing/random";
import { wholeMatcher } from "./pattern";

const { raw } = String;

function expectMatches(cases: [pattern: string, matched: string[], others: string[]][]) {
  for (const [pattern, matched, others] of cases)
    assert.deepEqual([...matched, ...others].filter(wholeMatcher(pattern)), matched, pattern);
}

test("a pattern must match the whole value, and its dot takes any one character", () => {
  expectMatches([
    ["a|bc", ["a", "bc"], ["ab", "abc", "a\n", ""]],
    ["", [""], ["a"]],
    ["a.b", ["a\nb", "a𝑓b"], ["ab", "a..b"]],
    [raw`\Aa\z|^b$`, ["a", "b"], ["Aaz", "b\n"]],
    [raw`a\b.\B.`, ["a--", "aé-"], ["abc", "a-b"]],
    ["(?m)a", ["a"], ["a\nb", "b\na"]],
  ]);
});

test("flags last to the end of their group", () => {
  expectMatches([
    ["(?i)login|é", ["LogIn", "É"], ["logins"]],
    ["a(?i)b|c", ["aB", "C"], ["Ab"]],
    ["(a(?i)b)c(?i:d)e", ["aBcDe"], ["abCde", "abcdE"]],
    ["(?i)a(?-i)b[^c]", ["AbC"], ["ABd", "abc"]],
    ["(?i)[^a]", ["b"], ["a", "A"]],
    ["(?-s).(?s).", ["a\n", "\ra"], ["\na"]],
    ["(?m)a$.^b", ["a\nb"], ["a\rb"]],
    ["a$.^b", [], ["a\nb"]],
    ["(?U)a+b*?", ["aab"], ["b"]],
  ]);
});

test("groups, quotations, escapes and counts are RE2's", () => {
  expectMatches([
    [raw`(?P<kind>get|put)-\d{2,3}`, ["get-12", "put-123"], ["get-1", "get-1234"]],
    [raw`\Q(*T).a\E+\Q[`, ["(*T).aa["], ["(*T)xa["]],
    [raw`\x41\x{1d453}\101\0\a\-\_`, ["A𝑓A\0\x07-_"], []],
    ["/users/{id}]a{,2}", ["/users/{id}]a{,2}"], ["/users/{id}]a"]],
    ["a{2,}b{0}", ["aa", "aaa"], ["a", "aab"]],
  ]);
});

test("classes are RE2's", () => {
  expectMatches([
    ["[[:alpha:]_][[:^digit:]][^[:space:][:punct:]]", ["a-1", "_éé"], ["é-1", "a11", "a-[", "a-\v"]],
    ["[]a-c-][^]]", ["]a", "-a", "b["], ["da", "a]"]],
    [raw`[\d-x]\s`, ["1 ", "-\t"], ["a ", "1\v", "1\u00a0"]],
    [raw`[^\W\d]`, ["a", "_"], ["1", "-"]],
    [raw`\pL\p{Greek}\PN\p{^Lu}[\p{Han}]`, ["éαaa火"], ["éaaa火", "éα1a火", "éαaA火"]],
  ]);
});

test("what RE2 refuses is refused, with the reason and the place", () => {
  const cases: [RegExp, string[]][] = [
    [/no look-ahead or look-behind: \(\?<?[=!]$/, ["a(?=b)", "(?!a).*", "(?<=a)b", "(?<!a)b"]],
    [/no back-references/, [raw`(a)\1`, raw`(?P<a>a)\k<a>`, "(?P<a>a)(?P=a)"]],
    [/named as in/, ["(?<a>a)", "(?P<>a)", "(?P<a-b>a)"]],
    [/no such group or flag/, ["(?x)a", "(?>a)", "(?#a)", "(?i-)a", "(?i"]],
    [/no such escape: \\/, [raw`a\Z`, "\\u0041", raw`\cA`, raw`[\b]`, raw`\x{110000}`, raw`\E`, "a\\"]],
    [/no such class/, ["[[:letter:]]", raw`\p{Letter}`, raw`\p{Script=Greek}`, raw`\p{L`]],
    [/cannot follow another/, ["a**", "a++", "a{2}{3}"]],
    [/nothing to repeat/, ["*a", "a|+", "(?i)*"]],
    [/at most 1000 repeats/, ["a{1001}", "(a{100}){11}"]],
    [/smaller count/, ["a{2,1}"]],
    [/runs backwards: z-a/, ["[z-a]"]],
    [/never closed/, ["(a", "[a", "[]", "[a-"]],
    [/closes nothing/, ["a)|(b"]],
    [/too large/, ["a{1000}".repeat(11)]],
    [/deep at most/, ["(".repeat(50_000)]],
  ];
  for (const [reason, patterns] of cases)
    for (const pattern of patterns) assert.throws(() => wholeMatcher(pattern), reason, pattern);
});

test("a pattern that would backtrack for ever gets its answer", () => {
  expectMatches([["(a+)+b", [`${"a".repeat(500)}b`], ["a".repeat(500)]]]);
});

test("any text matches itself, escaped or quoted", () => {
  forEachSeed((random) => {
    const text = randomText(random);
    expectMatches([escapePattern(text), `\\Q${text}\\E`].map((pattern) => [pattern, [text], [`${text}a`]]));
  });
});

function randomPattern(random: Random, depth: number): string {
  const item = () =>
    (depth > 0 && random(2) ? `(${randomPattern(random, depth - 1)})` : ["a", "b", ".", "[^a]"][random(4)]) +
    ["", "", "*", "+", "?", "{2}", "{0,2}", "{2,}"][random(8)];
  return Array.from({ length: 1 + random(2) }, () => Array.from({ length: random(3) }, item).join("")).join("|");
}

test("where the two syntaxes agree, so do the answers of RegExp", () => {
  forEachSeed((random) => {
    const pattern = randomPattern(random, 1);
    const texts = Array.from({ length: 20 }, () => Array.from({ length: random(5) }, () => "ab"[random(2)]).join(""));
    const expected = texts.filter((text) => new RegExp(`^(?:${pattern})$`).test(text));
    assert.deepEqual(texts.filter(wholeMatcher(pattern)), expected, pattern);
  });
});
