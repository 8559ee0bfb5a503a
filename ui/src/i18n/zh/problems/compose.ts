import type { ComposeError } from "../../../backend";
import type { Wording } from "./wording";

export const compose: Wording<ComposeError> = {};
