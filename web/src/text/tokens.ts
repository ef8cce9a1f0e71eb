const KEYWORDS =
  "async|await|break|case|catch|class|const|continue|def|defer|do|elif|else|end|except|fn|for|func|function|go|if|in|" +
  "let|loop|match|new|range|return|select|struct|switch|throw|try|var|while|with|yield";
const TOKEN = new RegExp(
  String.raw`(\/\/.*|(?:^|\s)#\s.*)|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|\b(${KEYWORDS})\b`,
  "g",
);
const LONGEST_COLOURED = 500;

export interface Token {
  text: string;
  kind: "" | "comment" | "string" | "keyword";
}

/** Rough colouring that fits most languages. The texts always add up to the line. */
export function tokensOf(line: string): Token[] {
  const tokens: Token[] = [];
  let done = 0;
  for (const { 0: text, 1: comment, 2: quoted, index } of line.slice(0, LONGEST_COLOURED).matchAll(TOKEN)) {
    tokens.push(
      { text: line.slice(done, index), kind: "" },
      { text, kind: comment ? "comment" : quoted ? "string" : "keyword" },
    );
    done = index + text.length;
  }
  return [...tokens, { text: line.slice(done), kind: "" }];
}
