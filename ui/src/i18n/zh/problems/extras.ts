import type { ExtrasError } from "../../../backend";
import type { Wording } from "./wording";

export const extras: Wording<ExtrasError> = {};
