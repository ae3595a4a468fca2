// Sets off Java's comments, literals and keywords, as elements and never as markup.
import type { ComponentChild } from "preact";

const KEYWORDS = `abstract assert boolean break byte case catch char class continue default do double else enum extends false
  final finally float for if implements import instanceof int interface long native new null package private protected
  public record return short static super switch synchronized this throw throws true try var void volatile while yield`;

const TOKEN = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))/.source,
    /(?<literal>"""[^]*?(?:"""|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\b\d[\w.]*)/.source,
    `(?<keyword>\\b(?:${KEYWORDS.split(/\s+/).join("|")})\\b)`,
    /\w+|\s+|[^]/.source,
  ].join("|"),
  "g",
);

export function colouredLines(source: string[]): ComponentChild[][] {
  const lines: ComponentChild[][] = [[]];
  for (const { 0: token, groups = {} } of source.join("\n").matchAll(TOKEN)) {
    const kind = Object.keys(groups).find(name => groups[name]);
    token.split("\n").forEach((piece, index) => {
      if (index > 0) lines.push([]);
      lines.at(-1)?.push(kind ? <span class={kind}>{piece}</span> : piece);
    });
  }
  return lines;
}
