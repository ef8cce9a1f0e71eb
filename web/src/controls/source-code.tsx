import { tokensOf } from "../text/tokens";

/** One line, coloured. */
export function SourceCode({ text }: { text: string | null }) {
  return (
    <code>
      {text !== null &&
        tokensOf(text).map((token, index) => (
          <span key={index} class={token.kind}>
            {token.text}
          </span>
        ))}
    </code>
  );
}
