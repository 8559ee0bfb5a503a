import type { HistoryError } from "../../../backend";
import type { Wording } from "./wording";

export const history: Wording<HistoryError> = {
  title_length: ({ limit }) => `标题需要 1 到 ${limit} 个字符。`,
  search_too_long: ({ limit }) => `搜索内容最多 ${limit} 个字符。`,
};
