// RFC 6570 templates, for values that are plain text.

import type { PromptArgument } from "../backend";

const EXPRESSION = /\{([+#./;?&]?)([^{}]*)\}/g;

/** `name`, `name*` or `name:3`. */
const variablesOf = (list: string) =>
  list.split(",").map((written) => {
    const [name = "", length] = written.replace(/\*$/, "").split(":");
    return { name, length: length === undefined ? undefined : Number(length), exploded: written.endsWith("*") };
  });

/** A variable of the query or the fragment may be left empty. */
export function templateArguments(template: string): PromptArgument[] {
  const found = [...template.matchAll(EXPRESSION)].flatMap(([, operator = "", list = ""]) =>
    variablesOf(list).map(({ name }) => ({ name, description: "", required: !/[?&#;]/.test(operator) })),
  );
  return [...new Map(found.map((argument) => [argument.name, argument])).values()];
}

const encodeAll = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
const encodeUnreserved = (text: string) => encodeURI(text).replace(/%25([\da-f]{2})/gi, "%$1");

export function expandTemplate(template: string, values: Record<string, string>): string {
  const given = new Map(Object.entries(values));
  return template.replace(EXPRESSION, (_, operator: string, list: string) => {
    const parts = variablesOf(list).flatMap(({ name, length, exploded }) => {
      const value = [...(given.get(name) ?? "")].slice(0, length).join("");
      if (value === "") return [];
      if (/[;?&]/.test(operator)) return `${name}=${encodeAll(value)}`;
      if (/[+#]/.test(operator)) return encodeUnreserved(value);
      // Servers write `{path*}` for a value of several segments.
      return exploded ? value.split("/").map(encodeAll).join("/") : encodeAll(value);
    });
    const separator = operator === "?" ? "&" : /[./;&]/.test(operator) ? operator : ",";
    return parts.length === 0 ? "" : operator.replace("+", "") + parts.join(separator);
  });
}
