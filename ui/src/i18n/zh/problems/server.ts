import type { ServerError } from "../../../backend";
import type { Wording } from "./wording";

const lastWords = (stderr: string) => (stderr ? `它最后的输出：\n${stderr}` : "");
const aside = (detail: string) => (detail ? `（${detail}）` : "");

export const server: Wording<ServerError> = {
  command_not_found: ({ command, searched }) =>
    `找不到命令 ${command}。请安装它，或写出完整路径。已查找：${searched.join("、")}`,
  server_folder_missing: ({ folder }) => `服务器的工作目录 ${folder} 不存在。请创建它，或更正 "cwd"。`,
  server_not_started: ({ command, detail }) => `无法启动 ${command}。请确认它是你有权运行的程序。（${detail}）`,
  server_exited: ({ exit_code, stderr }) => `服务器已退出，退出码为 ${exit_code}。${lastWords(stderr)}`,
  server_killed: ({ stderr }) => `服务器被信号终止。${lastWords(stderr)}`,
  server_still_starting: ({ seconds, stderr }) =>
    `服务器在 ${seconds} 秒后仍未响应。它可能还在安装，因此未被终止：你可以继续等待、重启它，或调高 "startup_timeout_sec"。${lastWords(stderr)}`,
  server_keeps_stopping: ({ count }) => `服务器在一分钟内停止了 ${count} 次，将暂停一分钟。请查看日志，然后重启。`,
  server_unreachable: ({ host, detail }) => `无法连接 ${host}。请检查地址、网络以及服务器是否在运行。（${detail}）`,
  server_tls: ({ host, detail }) =>
    `无法与 ${host} 建立安全连接。请确认它提供 https，且系统或 SSL_CERT_FILE 信任它的证书。（${detail}）`,
  server_connection_lost: () => "与服务器的连接已断开。请重试。",
  server_timed_out: ({ seconds }) => `服务器在 ${seconds} 秒内没有响应。请确认它在运行，或调高时限。`,
  server_http_status: ({ status, detail }) => `服务器返回 HTTP ${status}。请检查地址，或稍后重试。${aside(detail)}`,
  server_refused_access: ({ status, detail }) =>
    `服务器以 HTTP ${status} 拒绝访问。请检查 "headers" 中的密钥。${aside(detail)}`,
  server_redirected: ({ origin }) => `服务器指向 ${origin}，Berth 不会跟随。如果你信任该地址，请直接使用它。`,
  server_not_mcp: ({ content_type }) =>
    `此地址返回的是 ${content_type}，不是 MCP。请检查地址：大多数以 /mcp 或 /sse 结尾。`,
  server_header_invalid: ({ header }) => `无法发送请求头 ${header}。请去掉其中的换行和其他特殊字符。`,
  server_handshake: ({ detail }) => `MCP 握手失败。请确认这是 MCP 服务器，并查看它的日志。（${detail}）`,
  server_revision_unknown: ({ revision }) => `服务器只支持 MCP ${revision} 版，Berth 不认识该版本。请升级其中一方。`,
  server_rejected: ({ detail, rpc_code }) => `服务器拒绝了请求：${detail}（代码 ${rpc_code}）`,
  server_answer_unreadable: ({ detail }) => `无法解析服务器的响应。日志中有该响应。（${detail}）`,
  server_answer_too_large: ({ mebibytes }) => `服务器的响应超过 ${mebibytes} MiB 的上限。请每次少请求一些。`,
  server_list_too_long: ({ pages, items }) => `服务器的列表超过 ${pages} 页或 ${items} 项仍未结束。请让它少提供一些。`,
  server_needs_input: ({ method }) => `服务器需要 Berth 在此无法提供的输入（${method}）。`,
  server_input_refused: ({ detail }) => `服务器没有得到所需的输入。${detail}`,
  server_task_failed: ({ detail }) => `服务器的任务失败了。${detail}`,
  server_task_cancelled: () => "任务已在服务器上被取消。",
  server_keeps_asking: ({ rounds }) => `服务器连续 ${rounds} 次要求更多输入，仍未完成。`,
  server_not_loaded: ({ server }) => `服务器 ${server} 未加载。请检查它的名称和状态。`,
  tool_changed_meanwhile: ({ tool }) => `服务器在此调用获准后更改了 ${tool}，因此调用未发出。可以重新发起。`,
  server_lacks_tool: ({ server, tool }) => `服务器 ${server} 没有名为 ${tool} 的工具。`,

  tool_unnamed: ({ position }) => `服务器工具列表的第 ${position} 项没有名称，已略去。`,
  tool_repeated: ({ tool }) => `服务器多次列出了 ${tool}，将使用第一个。`,
  tool_schema_unusable: ({ tool }) => `${tool} 的输入 schema 描述的不是对象，已搁置。`,
  tool_headers_invalid: ({ tool }) => `${tool} 的 x-mcp-header 注解无效，已搁置。`,
  tool_not_for_models: ({ tool }) => `服务器把 ${tool} 留给自己的界面使用，不提供给模型。`,
  tool_hint_invalid: ({ tool }) => `${tool} 有一个提示的值不是 true 或 false，因此不算只读。`,
};
