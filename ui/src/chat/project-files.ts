import { query } from "../backend";
import { fileName } from "../i18n/format";
import type { Suggestion } from "./sources";

export async function suggest(typed: string): Promise<Suggestion[]> {
  const paths = await query("names", { type: "find_files", query: typed });
  return paths.map((path) => ({
    label: fileName(path),
    hint: path.slice(0, -fileName(path).length),
    insert: `@${path} `,
    choose: (unsent) => unsent.attach(query("attachment", { type: "attach_project_file", path })),
  }));
}
