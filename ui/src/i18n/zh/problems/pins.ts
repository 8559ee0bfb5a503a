import type { PinError } from "../../../backend";
import type { Wording } from "./wording";

export const pins: Wording<PinError> = {};
