// Turns a server's entry into the fields of a form, and back.

import type { JsonValue, ServerDraft, Transport } from "../backend";
import { isObject, type JsonObject } from "../tools/json";
import { showValue } from "../tools/schema-form";

export interface Pair {
  name: string;
  value: string;
  secret: boolean;
}

export interface ServerForm {
  name: string;
  remote: boolean;
  command: string;
  /** One a line. */
  args: string;
  cwd: string;
  env: Pair[];
  url: string;
  secretUrl: boolean;
  /** Empty if it is told from the address. */
  transport: Exclude<Transport, "stdio"> | "";
  headers: Pair[];
}

const URL_FIELDS = ["url", "serverUrl", "httpUrl", "baseUrl"];
const LOCAL_FIELDS = ["command", "args", "cwd", "env", "envFile"];
const REMOTE_FIELDS = [...URL_FIELDS, "headers", "auth", "oauth"];
const TYPE_FIELDS = ["type", "transport"];
const SHOWN_FIELDS = [...TYPE_FIELDS, ...URL_FIELDS, "command", "args", "cwd", "env", "headers"];

export const blankDraft: ServerDraft = { name: "", entry: {}, secrets: [] };

const fieldsOf = ({ entry }: ServerDraft): JsonObject => (isObject(entry) ? entry : {});
const text = (value: JsonValue | undefined) => showValue(value ?? "");
const urlField = (entry: JsonObject) => URL_FIELDS.find((field) => entry[field]) ?? "url";

function toPairs(value: JsonValue | undefined, secrets: string[]): Pair[] {
  return Object.entries(isObject(value) ? value : {}).map(([name, value]) => ({
    name,
    value: text(value),
    secret: secrets.includes(name),
  }));
}

function fromPairs(pairs: Pair[]): JsonObject {
  return Object.fromEntries(
    pairs.filter(({ name }) => name.trim()).map(({ name, value }) => [name.trim(), value.trim()]),
  );
}

export function toForm(draft: ServerDraft): ServerForm {
  const entry = fieldsOf(draft);
  const type = text(entry.type ?? entry.transport).toLowerCase();
  const url = text(entry[urlField(entry)]);
  return {
    name: draft.name,
    remote: url !== "" && !entry.command,
    command: text(entry.command),
    args: [entry.args ?? []].flat().map(text).join("\n"),
    cwd: text(entry.cwd),
    env: toPairs(entry.env, draft.secrets),
    url,
    secretUrl: false,
    transport: type === "sse" ? "sse" : type.includes("http") ? "http" : "",
    headers: toPairs(entry.headers, draft.secrets),
  };
}

/** A field that the user left alone keeps its spelling, and so do those that the form does not show. */
export function toDraft(form: ServerForm, original: ServerDraft): ServerDraft {
  const before = toForm(original);
  const entry = new Map(Object.entries(fieldsOf(original)));
  const drop = (fields: string[]) => fields.forEach((field) => entry.delete(field));
  const write = (key: keyof ServerForm, field: string, value: string | string[] | JsonObject) => {
    if (JSON.stringify(form[key]) === JSON.stringify(before[key])) return;
    if (Object.keys(value).length > 0) entry.set(field, value);
    else entry.delete(field);
  };

  const hasBoth = before.command !== "" && before.url !== "";
  if (form.remote !== before.remote || hasBoth) drop([...TYPE_FIELDS, ...(form.remote ? LOCAL_FIELDS : REMOTE_FIELDS)]);
  if (form.remote) {
    if (form.transport !== before.transport) drop(["transport"]);
    write("transport", "type", form.transport);
    write("url", urlField(fieldsOf(original)), form.url.trim());
    write("headers", "headers", fromPairs(form.headers));
  } else {
    write("command", "command", form.command.trim());
    write(
      "args",
      "args",
      form.args
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    );
    write("cwd", "cwd", form.cwd.trim());
    write("env", "env", fromPairs(form.env));
  }
  const secrets = (form.remote ? form.headers : form.env).filter(({ secret }) => secret).map(({ name }) => name.trim());
  if (form.remote && form.secretUrl) secrets.push(urlField(fieldsOf(original)));
  return { name: form.name.trim(), entry: Object.fromEntries(entry), secrets };
}

/** The part of an entry that the form has no control for. */
export function otherFields(draft: ServerDraft): JsonObject {
  return Object.fromEntries(Object.entries(fieldsOf(draft)).filter(([field]) => !SHOWN_FIELDS.includes(field)));
}
