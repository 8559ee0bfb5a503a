import type { EditingError } from "../../../backend";
import type { Wording } from "./wording";

export const editing: Wording<EditingError> = {};
