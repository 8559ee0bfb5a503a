import { common, createLowlight } from "lowlight";
import type { Coloured, Job } from "./highlight";

const lowlight = createLowlight(common);
type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** Text takes the class of the innermost element around it. */
function flatten(nodes: Node[], kind: string): Coloured["spans"] {
  return nodes.flatMap((node) => {
    if (node.type === "text") return [[kind, node.value]];
    return node.type === "element" ? flatten(node.children, String([node.properties.className].flat()[0])) : [];
  });
}

function colour({ language, pieces }: Job): Coloured[] {
  const code = pieces.join("");
  const runs: Coloured["spans"] = lowlight.registered(language)
    ? flatten(lowlight.highlight(language, code).children, "")
    : [];
  runs.reverse();
  // The words are taken from the piece itself, so that a fault in a grammar cannot change the code.
  return pieces.map((text) => {
    const spans: Coloured["spans"] = [];
    for (let at = 0; at < text.length;) {
      const [kind, words] = runs.pop() ?? ["", text];
      const taken = text.slice(at, at + words.length);
      if (taken.length < words.length) runs.push([kind, words.slice(taken.length)]);
      spans.push([kind, taken]);
      at += taken.length;
    }
    return { text, spans };
  });
}

onmessage = ({ data }: MessageEvent<Job>) => postMessage(colour(data));
