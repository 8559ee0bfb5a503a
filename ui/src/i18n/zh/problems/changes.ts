import type { ChangesError } from "../../../backend";
import type { Wording } from "./wording";

export const changes: Wording<ChangesError> = {};
