// Unpacks the parts of the recording, each only when it is asked for.

const elements = new Map(
  [...document.querySelectorAll<HTMLScriptElement>("script[data-part]")].map(element => [
    element.dataset.part,
    element,
  ]),
);

export async function readPart<Content>(name: string): Promise<Content> {
  const element = elements.get(name);
  if (!element) throw new Error(`The file lacks its part "${name}". Pages are written by "carafe inspect".`);
  try {
    const packed = atob(element.text);
    const bytes = new Uint8Array(packed.length);
    for (let index = 0; index < packed.length; index++) bytes[index] = packed.charCodeAt(index);
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return (await new Response(unpacked).json()) as Content;
  } catch (cause) {
    throw new Error(`The file's part "${name}" is damaged.`, { cause });
  }
}
