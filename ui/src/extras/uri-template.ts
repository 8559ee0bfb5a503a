// RFC 6570 templates, for values that are plain text.

import type { PromptArgument } from "../backend";

const EXPRESSION = /\{([+#./;?&]?)([^{}]*)\}/g;

/** `name`, `name*` or `name:3`. A length that is no positive number cuts nothing. */
const variablesOf = (list: string) =>
  list.split(",").flatMap((written) => {
    const [name = "", length = ""] = written.replace(/\*$/, "").split(":");
    if (name === "") return [];
    return { name, length: /^[1-9]\d*$/.test(length) ? Number(length) : undefined, exploded: written.endsWith("*") };
  });

/** A variable of the query or the fragment may be left empty. */
export function templateArguments(template: string): PromptArgument[] {
  const found = [...template.matchAll(EXPRESSION)].flatMap(([, operator = "", list = ""]) =>
    variablesOf(list).map(({ name }) => ({ name, description: "", required: !/[?&#;]/.test(operator) })),
  );
  const required = new Set(found.filter((argument) => argument.required).map(({ name }) => name));
  return [...new Map(found.map((one) => [one.name, { ...one, required: required.has(one.name) }])).values()];
}

const encodeAll = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
const encodeUnreserved = (text: string) =>
  encodeURI(text)
    .replace(/%5[BD]/g, decodeURIComponent)
    .replace(/%25([\da-f]{2})/gi, "%$1");

export function expandTemplate(template: string, values: Record<string, string>): string {
  const given = new Map(Object.entries(values));
  return template.replace(EXPRESSION, (_, operator: string, list: string) => {
    const parts = variablesOf(list).flatMap(({ name, length, exploded }) => {
      // Half a surrogate pair cannot be encoded.
      const value = [...(given.get(name) ?? "").replace(/\p{Cs}/gu, "\ufffd")].slice(0, length).join("");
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
