import type { AppError } from "../../../backend";
import type { Wording } from "./wording";

export const apps: Wording<AppError> = {
  view_missing: () => "此调用没有界面，或其工具已不再提供界面。",
  view_not_html: ({ uri }) => `服务器的 ${uri} 不是界面：其类型必须是 text/html;profile=mcp-app。`,
  view_too_large: ({ limit_mib }) => `界面超过 ${limit_mib} MiB。`,
  view_addresses_too_many: ({ limit }) => `界面声明的地址超过 ${limit} 个。`,
  view_window_failed: ({ detail }) => `界面窗口未能打开：${detail}`,
  view_closed: () => "界面已关闭。",
  view_tool_refused: ({ server, tool }) => `${server} 没有可供界面调用的名为 ${tool} 的工具。`,
  view_result_withheld: ({ names }) => `结果中含有密钥 ${names}，因此未交给界面。`,
  view_requests_too_many: ({ limit }) => `一个界面最多可同时发出 ${limit} 个请求。`,
  view_request_too_large: ({ limit_kib }) => `界面的请求超过 ${limit_kib} KiB。`,
  view_request_unreadable: ({ detail }) => `无法读取界面的请求：${detail}`,
};
