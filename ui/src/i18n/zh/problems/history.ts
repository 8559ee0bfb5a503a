import type { HistoryError } from "../../../backend";
import type { Wording } from "./wording";

export const history: Wording<HistoryError> = {};
