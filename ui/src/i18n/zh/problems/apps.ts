import type { AppError } from "../../../backend";
import type { Wording } from "./wording";

export const apps: Wording<AppError> = {};
